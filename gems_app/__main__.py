from gems_app.cli import main

raise SystemExit(main())
