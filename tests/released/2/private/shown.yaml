# By page, text and link targets that it must hold.
services/kiosk:
  - Closed on Sundays
  - set in trial-settings.yaml (value 2)
  - https://fines.library.example/v1/•••••• partly private, set in live.yaml (value 1)
