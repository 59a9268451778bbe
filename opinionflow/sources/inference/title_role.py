"""Selection of the column that holds the review's title."""

from opinionflow.sources.inference import column_content as content
from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.inference.text_candidates import (
    assign_body,
    build_ambiguity_error,
    is_title_of,
    list_prose_columns,
)


def assign_title(assignment: RoleAssignment) -> None:
    """Assign "title", and move a title out of "text" if another column has the review's body.

    Raises:
        InputError: The text is short, and it is ambiguous whether a longer column is the body.
    """
    columns_by_role = assignment.columns_by_role
    named_columns = select_columns(
        assignment.list_unrecognized(),
        lambda column: words.consists_of(column.name, words.TITLE_WORDS, words.TEXT_WORDS | {"short"}),
    )
    titles = [*assignment.list_aliases("title"), *named_columns]
    assignment.assign_first("title", (title for title in titles if not _is_entity_title(assignment, title)))
    text, title = columns_by_role.get("text"), columns_by_role.get("title")
    if text is None or "text" in assignment.explicit_roles:
        return
    if (
        title
        and text.priority > 0
        and "title" not in assignment.explicit_roles
        and len(text.sample) > 2
        and is_title_of(text, title)
    ):
        columns_by_role.update(text=title, title=text)  # `Review` beside a long `Summary`
        return
    bodies = select_columns(
        list_prose_columns(assignment),
        lambda column: is_title_of(text, column) and not assignment.is_shared_by_reviews(column),
        lambda column: not column.words & (words.NOTE_WORDS | {"answer", "response"}),
    )
    if not bodies:
        return
    body, entity = bodies[0], columns_by_role.get("entity")
    # With one review for each entity, nothing shows that a description is not the entity's.
    may_describe_entity = (
        body.words & words.DESCRIPTION_WORDS
        and entity
        and not assignment.is_shared_by_reviews(entity)
        and not content.contains_personal_experience(body)
    )
    if title or text.priority == 0 or len(bodies) > 1 or may_describe_entity:
        raise build_ambiguity_error([text, *bodies])
    assign_body(assignment, body, [text])


def _is_entity_title(assignment: RoleAssignment, column: ColumnProfile) -> bool:
    # A few reviews of one entity can all have the title "Great".
    return assignment.is_entity_attribute(column) and (
        column.distinct_count > 1 or not content.contains_opinions(column)
    )
