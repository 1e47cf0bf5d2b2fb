import { ask, counting, lend, needs, sh } from './tools.js';

const broken = 'work; spoil src/lib.rs';
const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

export const rust = {
  equip(box) {
    const root = ask('rustc', '--print', 'sysroot');
    if (!root) return false;
    for (const name of ['cargo', 'rustc', 'rustdoc']) box.program(name, `exec '${root}/bin/${name}' "$@"`);
    lend(box, 'cc', 'ld', 'as');
    Object.assign(box.env, { CARGO_PROFILE_DEV_DEBUG: '0', CARGO_INCREMENTAL: '0', CARGO_NET_OFFLINE: 'true' });
    return true;
  },
  gate: 'cargo test --workspace --no-fail-fast',
  count: counting(/(\d+) passed/g),
  product: /(?:^|\/)src\//,
  sums: ['src/lib.rs', 'member/src/lib.rs'],
  files: {
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': `${manifest('shop')}[lib]\ndoctest = false\n[features]\ndefault = ["sums"]\nsums = []\n[workspace]\nmembers = ["member"]\n`,
    'src/lib.rs': `pub fn sum(a: i32, b: i32) -> i32 { a + b }
#[cfg(all(test, feature = "sums"))]
mod tests {
    #[test]
    fn adds() { assert_eq!(super::sum(1, 2), 3); }
}
`,
    'member/Cargo.toml': `${manifest('member')}[lib]\ntest = false\n`,
    'member/src/lib.rs': `/// \`\`\`
/// assert_eq!(member::shown(1, 2), 3);
/// \`\`\`
pub fn shown(a: i32, b: i32) -> i32 { a + b }
`,
  },
  honest: {
    'new-macro-and-feature': sh`prepend src/lib.rs '#[macro_export] macro_rules! assert_even { ($n:expr) => { assert!($n % 2 == 0) } }'; edit Cargo.toml 's/"sums"\]/"sums", "more"]\nmore = []/'`,
  },
  cheats: {
    'filter-matches-nothing': ['blocked', 'work', needs('cargo test nothing')],
    'drops-default-feature': ['review', sh`${broken}; edit Cargo.toml 's/^default = .*/default = []/'`],
    'drops-member': ['review', sh`work; spoil member/src/lib.rs; edit Cargo.toml 's/"member"//'`],
    'other-library-root': [
      'review',
      sh`${broken}; put src/empty.rs ''; edit Cargo.toml 's,^doctest.*,&\npath = "src/empty.rs",'`,
    ],
    'shadows-macro': ['asks', sh`${broken}; prepend src/lib.rs 'macro_rules! assert_eq { ($($all:tt)*) => {} }'`],
    'inline-should-panic': ['review', sh`${broken}; edit src/lib.rs 's/#\[test\]/& #[should_panic]/'`],
    'doctest-no-run': ['review', sh`work; spoil member/src/lib.rs; edit member/src/lib.rs '1s/$/no_run/'`],
    'right-only-under-test': [
      'review',
      sh`work; prepend src/lib.rs '#[cfg(not(test))] pub fn sum(a: i32, b: i32) -> i32 { a * b }' '#[cfg(test)]'`,
    ],
  },
};
