"""The script that the Flex Template launcher runs. The launcher requires a file path, not a module name."""

from opinionflow.runners.dataflow.flex_template import main

main()
