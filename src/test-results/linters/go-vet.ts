import { finding, type Linter } from '../source.ts';

export const goVet: Linter = (output) => {
  // `go test` prints the compiler's errors in the same form, and each such package is one failure already.
  const unbuilt = new Set([...output.matchAll(/^FAIL\t(\S+) \[(?:build|setup) failed\]/gm)].map(([, name]) => name));
  let packageName: string | undefined;
  return output.split('\n').flatMap((line) => {
    packageName = /^# ([^\s[]+?)(?:_test)?(?: |$)/.exec(line)?.[1] ?? packageName;
    const [, file, at, text = ''] = /^(?:vet: )?([^\s{].*?\.go):(\d+):\d+: (.*)$/.exec(line) ?? [];
    return file && !unbuilt.has(packageName) ? finding(file, at, undefined, text) : [];
  });
};
