import type { Command } from 'commander';
import { plainText } from '../text/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';
import { offerFor, wordsOfLine } from './completion/offer.ts';
import { print } from './terminal.ts';

export function completion(shell: keyof typeof scripts): void {
  print(scripts[shell]);
}

/** Answers one of the scripts below. The line comes in a variable, since no two shells pass an empty argument alike. */
export async function complete(program: Command): Promise<void> {
  const { candidates, paths = 'words' } = await offerFor(program, wordsOfLine(process.env.TILLGREEN_LINE ?? ''));
  const lines = candidates
    .filter(({ value }) => !/\p{Cc}/u.test(value))
    .map(({ value, description = '' }) => `${value}\t${shorten(oneLine(plainText(description)), 80)}`);
  print([paths, ...lines].join('\n'));
}

// Each script only passes the line to `tillgreen complete`, so one that was saved keeps up with later versions.
// Those saved scripts are why its answer keeps this form: `files`, `folders` or `words` on the first line, and then a
// line for each candidate, with a tab before its description.
const scripts = {
  // For Bash 3.2 too, which macOS has. Bash splits a word at = and :, and replaces only the last part, $2.
  bash: `_tillgreen() {
  local line=\${COMP_LINE:0:COMP_POINT} kind word head
  head=\${line%"$2"}
  if [[ $head == *[=:] ]]; then head=\${head##* }; else head=; fi
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word _; do
      word=\${word#"$head"}
      [[ $kind != words || $line == *[\\"\\']"$2" ]] || { printf -v word %q "$word"; word=\${word//\\\\,/,}; }
      COMPREPLY+=("$word")
    done
  } < <(TILLGREEN_LINE=$line tillgreen complete 2>/dev/null)
  case $kind in files) kind=-f ;; folders) kind=-d ;; *) return 0 ;; esac
  compopt -o filenames 2>/dev/null
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "$kind" -- "$2")
}
complete -F _tillgreen tillgreen`,

  zsh: `#compdef tillgreen
_tillgreen() {
  local -a answer candidates
  local entry failed=1
  answer=("\${(@f)$(TILLGREEN_LINE="\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" tillgreen complete 2>/dev/null)}")
  for entry in "\${(@)answer[2,-1]}"; do
    entry=\${\${\${entry%$'\\t'}//\\\\/\\\\\\\\}//:/\\\\:}
    candidates+=("\${entry/$'\\t'/:}")
  done
  _describe tillgreen candidates && failed=0
  compset -P '--[^=]#='
  case $answer[1] in
    files) _files && failed=0 ;;
    folders) _files -/ && failed=0 ;;
  esac
  return failed
}
if [[ $funcstack[1] == _tillgreen ]]; then _tillgreen "$@"; else compdef _tillgreen tillgreen; fi`,

  fish: `function __tillgreen_complete
    set -lx TILLGREEN_LINE (commandline --current-process --cut-at-cursor | string join ' ')
    set -l answer (tillgreen complete 2>/dev/null)
    string join \\n -- $answer[2..]
    switch "$answer[1]"
        case files
            # For a command that it does not know, fish offers paths.
            complete --do-complete "__tillgreen_paths "(commandline --current-token --cut-at-cursor | string collect --allow-empty)
        case folders
            __fish_complete_directories (commandline --current-token --cut-at-cursor) ''
    end
end
complete --command tillgreen --no-files --arguments '(__tillgreen_complete)'`,

  // Given nothing, PowerShell offers paths by itself.
  powershell: `Register-ArgumentCompleter -Native -CommandName tillgreen -ScriptBlock {
  param($word, $command, $cursor)
  $length = $cursor - $command.Extent.StartOffset
  $env:TILLGREEN_LINE = $command.Extent.Text.PadRight($length).Substring(0, $length)
  try { $kind, $lines = tillgreen complete 2>$null } finally { $env:TILLGREEN_LINE = $null }
  foreach ($line in $lines) {
    $value, $description = $line -split "\`t"
    if (-not $description) { $description = $value }
    $text = if ($value -match '^[\\w.,=:/-]+$') { $value } else {
      "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($value) + "'"
    }
    # Of a list with commas, it replaces only the last item.
    if ($value.Contains(',') -and -not $word.Contains(',') -and $text -eq $value) { $text = $value.Split(',')[-1] }
    [Management.Automation.CompletionResult]::new($text, $value, 'ParameterValue', $description)
  }
  if ($lines -and $kind -ne 'words') { [Management.Automation.CompletionCompleters]::CompleteFilename($word) }
}`,
};
