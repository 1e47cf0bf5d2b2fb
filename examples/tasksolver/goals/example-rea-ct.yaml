# The agent works in short steps, with the check run after each. Afterwards: npm run task:react-trace -- R1
id: example-rea-ct
title: Mend the progress figure

tasks:
  - id: R1
    title: Find out why percent() in src/percent.js is wrong, and mend it
    rea_ct: { max_steps: 4, reflect_every: 2 }
    done_when:
      - command_passes: node test/checks.js percent
