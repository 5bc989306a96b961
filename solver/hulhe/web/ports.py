"""The pages' usual ports, which bookmarks and the links in reports rely on."""

VIEW_PORT, DRILL_PORT = 8471, 8472
