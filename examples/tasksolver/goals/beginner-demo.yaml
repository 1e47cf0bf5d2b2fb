# One task and two conditions. In a chat, say: Run the TaskSolver workflow for goals/beginner-demo.yaml
id: beginner-demo
title: Count what is left to do

tasks:
  - id: T1
    title: In src/left.js, export left(count), which gives "Nothing left", "1 thing left" or "3 things left"
    done_when:
      - file_exists: src/left.js
      - command_passes: node test/checks.js left
