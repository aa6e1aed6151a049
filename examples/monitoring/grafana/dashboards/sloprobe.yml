apiVersion: 1
providers:
  - name: sloprobe
    folder: sloprobe
    type: file
    options:
      path: $SLOPROBE_DASHBOARDS # The repository's dashboards/ folder.
