// Preloaded into the program under test, to leave what it has used where the test can read it.
const fs = require('node:fs');

process.on('exit', () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // On Linux, maxRSS also counts the parent that this process was forked from.
  const peak = process.platform === 'linux' ? /VmHWM:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status'))[1] : maxRSS;
  const usage = { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: peak / 1024 };
  fs.writeFileSync(`${process.env.NOTES}/usage`, JSON.stringify(usage));
});
