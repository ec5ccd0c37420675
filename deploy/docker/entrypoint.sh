#!/bin/sh
# numba reads only a cache that it could also write, so the image's is copied to a writable place.
set -eu
[ -d "$NUMBA_CACHE_DIR" ] || cp -R --no-preserve=mode "$(dirname "$0")/numba" "$NUMBA_CACHE_DIR"
exec reqe "$@"
