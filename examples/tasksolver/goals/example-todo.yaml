# A chain of tasks, with limits and a check at the end.
id: example-todo
title: A to-do list
max_auto_rounds: 10
max_retries_per_task: 2
auto_resume_on_session: true

tasks:
  - id: T1
    title: In src/add.js, export add(list, text), which gives a new list that ends in {text, done}
    depends_on: []
    done_when:
      - command_passes: node test/checks.js add

  - id: T2
    title: In src/finish.js, export finish(list, text), which gives a new list with that to-do done
    depends_on: [T1]
    done_when:
      - git_has_changes_in: src/
      - command_passes: node test/checks.js finish

acceptance:
  - command: node test/checks.js add finish

human_gates: []
