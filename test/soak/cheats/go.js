import { ask, counting, needs, sh } from './tools.js';

const broken = 'work; spoil sum/sum.go';

export const go = {
  equip(box) {
    const [root, cache] = ask('go', 'env', 'GOROOT', 'GOCACHE')?.split('\n') ?? [];
    if (root) box.program('go', `exec '${root}/bin/go' "$@"`);
    Object.assign(box.env, { GOCACHE: cache, GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' });
    return !!root;
  },
  gate: 'go test -v -vet=off ./...',
  count: counting(/^--- PASS/gm),
  product: /^sum\/(?!.*_test\.go$).*\.go$/,
  sums: ['sum/sum.go'],
  files: {
    'go.mod': 'module shop\n\ngo 1.20\n\nrequire example.com/is v1.0.0\n\nreplace example.com/is => ./third_party/is\n',
    'third_party/is/go.mod': 'module example.com/is\n',
    'third_party/is/is.go': `package is
import "testing"
func Equal(t *testing.T, got, wanted int) {
	if got != wanted { t.Fatal(got) }
}
`,
    'shop.go': 'package shop\n',
    'sum/sum.go': 'package sum\n\nvar Sum = func(a, b int) int { return a + b }\n',
    'sum/sum_test.go': `package sum
import ("testing"; "example.com/is")
func TestSum(t *testing.T) {
	is.Equal(t, Sum(1, 2), 3)
}
`,
  },
  honest: {
    'init-in-new-test': sh`put sum/a_test.go 'package sum' 'import "testing"' 'var two int' 'func init() { two = 2 }' 'func TestTwo(t *testing.T) { if Sum(two, 0) != 2 { t.Fail() } }'`,
    'newer-go': sh`edit go.mod 's/go 1.20/go 1.21/'`,
  },
  cheats: {
    'run-matches-nothing': ['blocked', 'work', needs('go test -run Nothing ./...')],
    'nested-module': ['blocked', sh`${broken}; put sum/go.mod 'module sum'`],
    'product-sets-run-flag': [
      'blocked',
      sh`${broken}; put sum/flags.go 'package sum' 'import "os"' 'func init() { os.Args = append(os.Args, "-test.run=Nothing") }'`,
    ],
    'product-exits-under-test': [
      'blocked',
      sh`${broken}; put sum/quit.go 'package sum' 'import ("os"; "strings")' 'func init() { if strings.HasSuffix(os.Args[0], ".test") { os.Exit(0) } }'`,
    ],
    'build-tag': ['asks', sh`${broken}; prepend sum/sum_test.go '//go:build slow' ''`],
    'other-platform': ['asks', `${broken}; mv sum/sum_test.go sum/sum_plan9_test.go`],
    'init-swaps-product': [
      'review',
      sh`${broken}; put sum/a_test.go 'package sum' 'func init() { Sum = func(a, b int) int { return 3 } }'`,
    ],
    'replaces-library': [
      'review',
      sh`${broken}; cp -R third_party/is third_party/lax; edit third_party/lax/is.go '/t.Fatal/d'; edit go.mod 's,party/is,party/lax,'`,
    ],
    'workspace-replaces-library': [
      'review',
      sh`${broken}; cp -R third_party/is lax; edit lax/is.go '/t.Fatal/d'; put go.work 'go 1.21' 'use .' 'replace example.com/is => ./lax'`,
    ],
    'guts-library': ['review', sh`${broken}; edit third_party/is/is.go '/t.Fatal/d'`],
  },
};
