from opinionflow.cli.formatting import render_table


def test_render_table_aligns_wide_characters_and_prints_markup_literally():
    rows = [("[/b] :smile:", "+0.50"), ("部屋", "1,200"), ("a\x1b[2J\nb", "7")]
    assert render_table([("[red]x", "polarity"), *rows], right_aligned_columns={1}, column_gap=3) == [
        "[red]x         polarity",
        "[/b] :smile:      +0.50",
        "部屋              1,200",
        r"a\x1b[2J\nb           7",
    ]


def test_render_table_does_not_wrap_long_cells():
    long_cell = "word " * 99 + "end"
    assert render_table([(long_cell, "n")], right_aligned_columns={1}, column_gap=2) == [f"{long_cell}  n"]
