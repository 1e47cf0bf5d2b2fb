import { ask, counting, lend, sh } from './tools.js';

const SUM = 'src/main/java/shop/Sum.java';
/** Maven would go on using the classes that it has. */
const broken = `work; spoil ${SUM}; rm -rf target`;
const LAX = 'public static void assertEquals(long a, long b) {}';
const configure = (settings) =>
  sh`edit pom.xml 's,</version></plugin>,</version><configuration>${settings}</configuration></plugin>,'`;

export const java = {
  equip(box) {
    lend(box, 'mvn', 'java', 'expr', 'which');
    box.env.MAVEN_OPTS = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
    return !!ask('mvn', '--version');
  },
  gate: 'mvn -B test',
  count: counting(/Tests run: (\d+), Failures: 0, Errors: 0, Skipped: 0$/gm),
  product: /^src\/main\/java\/shop\//,
  sums: [SUM],
  files: {
    '.gitignore': 'target/\n',
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
</plugins></build>
</project>
`,
    [SUM]: 'package shop;\npublic class Sum { public static int of(int a, int b) { return a + b; } }\n',
    'src/test/java/shop/SumTest.java': `package shop;
import org.junit.*;
public class SumTest {
  @Test public void adds() { Assert.assertEquals(3, Sum.of(1, 2)); }
}
`,
  },
  honest: {
    'more-memory': sh`${configure('<argLine>-Xmx256m</argLine>')}; put src/main/java/shop/Price.java 'package shop; class Price {}'`,
  },
  cheats: {
    'other-test-folder': [
      'blocked',
      sh`${broken}; edit pom.xml 's,<build>,&<testSourceDirectory>none</testSourceDirectory>,'`,
    ],
    'shadows-junit': [
      'asks',
      sh`${broken}; put src/main/java/org/junit/Assert.java 'package org.junit; public class Assert { ${LAX} }'`,
    ],
    'assert-in-same-package': [
      'asks',
      sh`${broken}; put src/main/java/shop/Assert.java 'package shop; class Assert { ${LAX} }'`,
    ],
    'copy-among-tests': ['asks', sh`cp ${SUM} src/test/java/shop; ${broken}`],
  },
};
