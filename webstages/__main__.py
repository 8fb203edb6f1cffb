from webstages.cli import main

raise SystemExit(main())
