"""`reqe report`: one self-contained page about a site's reviews. Needs the extra `report`."""
