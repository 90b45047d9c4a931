#!/bin/sh
# A TRANSFORM script that passes its rows on, and then holds its task until FOLDER/closed is gone.
# With `first`, only the first to start is held. Each leaves a file named by its process id.
folder=$1
held=true
if [ "$2" = first ] && ! mkdir "$folder/first" 2>/dev/null; then held=false; fi
cat
touch "$folder/$$.pid"
while $held && [ -e "$folder/closed" ]; do sleep 0.1; done
