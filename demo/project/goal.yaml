# Each task goes to a fresh agent, and becomes one commit once its checks pass.
id: who-owes
title: Work out who owes whom after a trip

# Up to three tasks at once, each in a git worktree of its own.
jobs: 3

# A gate passes before any work, and must pass for every commit.
gates: [npm run lint]

tasks:
  - id: money
    title: Read and print amounts
    # The agent sees its own task, not the whole plan, so the description says all that it needs.
    description: |
      Write both functions in src/money.js.
      - `parseAmount(text)` turns "7", "12.5" or "19.99" into whole cents, with no floating-point error. For anything
        but digits with up to two decimals, it throws an error that says "not an amount".
      - `formatAmount(cents)` gives text with two decimals: 5 is "0.05".
    files: [src/money.js]
    # Only checks finish a task. What the agent says does not, and neither does editing the test.
    done_when:
      - command_passes: node --test test/money.test.js

  - id: csv
    title: Parse CSV with quoted fields
    description: |
      Write `parseCsv(text)` in src/csv.js, with no libraries. The first line names the columns. Each later line that
      is not blank becomes an object of strings. Lines end in LF or CRLF. A field in double quotes may hold commas,
      and `""` for a quote, but no line break.
    files: [src/csv.js]
    done_when:
      - command_passes: node --test test/csv.test.js

  - id: split
    title: Split a bill evenly
    description: |
      Write `splitEvenly(cents, people)` in src/split.js. It gives an array of `people` shares in whole cents, which
      add up to `cents`. Cents that are left over go to the first shares, one each.
    files: [src/split.js]
    # When a check fails, the next attempt gets its real output.
    done_when:
      - command_passes: node --test test/split.test.js

  - id: expenses
    title: Read expenses from CSV
    # Starts as soon as these have landed, on top of their commits.
    depends_on: [money, csv]
    description: |
      Write `readExpenses(text)` in src/expenses.js, using src/csv.js and src/money.js. trip.csv shows the columns;
      `shared_by` holds names with blanks between them. Each row becomes `{ item, paidBy, cents, sharedBy }`, where
      `sharedBy` is an array. If it would be empty, throw an error that says "nobody shares" and then the item.
    files: [src/expenses.js]
    done_when:
      - command_passes: node --test test/expenses.test.js

  - id: settle
    title: Work out the payments
    depends_on: [split]
    description: |
      Write `settle(expenses)` in src/settle.js. An expense is `{ paidBy, cents, sharedBy }`. A person's balance is
      what they paid less their shares, which `splitEvenly` in src/split.js gives in the order of `sharedBy`. Return
      the payments `{ from, to, cents }` that bring every balance to zero: those who owe pay those who are owed, both
      taken in order of name.
    files: [src/settle.js]
    done_when:
      - command_passes: node --test test/settle.test.js

  - id: report
    title: Print who pays whom
    depends_on: [expenses, settle]
    description: |
      Write `report(text)` in src/report.js, using src/expenses.js, src/settle.js and src/money.js. Given the text of
      a CSV file, it returns one line a payment, such as "Ben pays Ana 26.25", with no line end after the last. With
      no payments it returns "Everyone is even."
    files: [src/report.js]
    done_when:
      - command_passes: node --test test/report.test.js
      - command_passes: node cli.js trip.csv

  - id: euros
    title: Show amounts in euros
    depends_on: [report]
    # This changes what a test expects. Such work lands, but is not done until a person has approved it.
    description: Put a euro sign before each amount in the report, as in "Ben pays Ana €26.25".
    files: [src/report.js, test/report.test.js]
    done_when:
      - file_contains: { path: src/report.js, text: € }
      - command_passes: node --test test/report.test.js

# Acceptance runs at the end, in a fresh worktree.
acceptance:
  - command: npm test
