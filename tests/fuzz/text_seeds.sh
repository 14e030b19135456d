#!/bin/bash
# Seeds for text_fuzz.c: a few of the system's zone files.
set -eu
cp /usr/share/zoneinfo/{UTC,Asia/Kolkata,Europe/Dublin} seeds/
