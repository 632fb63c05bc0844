#!/bin/bash
# Builds the project, runs one process per rank, and checks the outputs. Argument: RANKS.
set -e
ranks=${1:-2}
cd "$(dirname "$0")"
cmake -S . -B build
cmake --build build
cd build

python3 ../data.py make "$ranks"
for ((rank = 0; rank < ranks; ++rank)); do
    ./ring "$ranks" $rank tcp://127.0.0.1:8998 input$rank.bin output$rank.bin &
done
wait
python3 ../data.py check "$ranks"
