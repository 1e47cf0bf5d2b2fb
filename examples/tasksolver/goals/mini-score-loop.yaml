# Change, test, repeat. Each retry is shown the score, with what it missed.
id: mini-score-loop
title: Tell chores from other to-dos
max_retries_per_task: 4

tasks:
  - id: T1
    title: Make isChore() in src/chore.js score 100
    done_when:
      - command_passes: node test/checks.js chore
