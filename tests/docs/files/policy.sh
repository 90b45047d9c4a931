#!/bin/sh
! grep -q '"operation": *"DROPTABLE"'
