#!/bin/sh
./option-page | diff "${SOURCE_DIR:?}/docs/options.md" - && exit
echo "docs/options.md is out of date: run make options-page" >&2
exit 1
