"""The offline build of the term similarity tables: `python -m training.mapping DATA`."""
