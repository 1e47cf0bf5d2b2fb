# A hook and a component, for a project that `tillgreen new project` made. Neither needs a browser.
id: react-enhancements
title: A status panel

# The tests import files that do not exist yet, so the project's gates move to the end.
gates: []
acceptance:
  - command: npm run build

tasks:
  - id: hook
    title: In src/useToggle.ts, export useToggle(), which gives [isOn, toggle] and begins off
    done_when:
      - exports_symbol: { file: src/useToggle.ts, symbol: useToggle }

  - id: panel
    title: Build src/components/StatusPanel.tsx, with useToggle for its list
    depends_on: [hook]
    done_when:
      - component_test_passes: StatusPanel
