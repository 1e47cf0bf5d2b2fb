# The ready tasks of one parallel_group run together: in worktrees when headless, and in one turn of a chat.
id: example-parallel
title: Read the marks in a to-do's text

tasks:
  - id: T1a
    title: "In src/tags.js, export tags(text), the words after each #"
    parallel_group: marks
    subagents:
      - type: explore
        prompt_hint: Find what test/checks.js expects of tags
    done_when:
      - command_passes: node test/checks.js tags

  - id: T1b
    title: In src/urgency.js, export urgency(text), the number of ! at its end
    parallel_group: marks
    done_when:
      - command_passes: node test/checks.js urgency

  - id: T2
    title: In src/marks.js, export marks(text), which gives {tags, urgency}
    depends_on: [T1a, T1b]
    done_when:
      - command_passes: node test/checks.js marks
