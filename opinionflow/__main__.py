from opinionflow.cli import main

raise SystemExit(main())
