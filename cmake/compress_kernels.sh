#!/bin/sh
# Runs a compiler's command line, in which nvcc will compress the machine code that it embeds.
export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS-} -Xfatbin=-compress-all"
exec "$@"
