"""The result directory: table schemas, the manifest, transactions and reading."""
