import { expect, test } from 'vitest';
import { migrationFolder, newClashes } from '../../src/branch/migration-layouts.ts';

/** The files that clash once `added` joins `had`. */
function clashing(had, added) {
  const folder = migrationFolder(Object.keys(added)[0]);
  const inFolder = (files) =>
    new Map(Object.entries(files).filter(([path]) => folder && migrationFolder(path) === folder));
  return newClashes(inFolder(had), inFolder({ ...had, ...added })).flatMap(({ files }) => files);
}

test.each([
  ['db/migrate/20240101120000_add_a.rb', 'db/migrate/20240101120000_add_b.rb'],
  ['prisma/migrations/20240101120000_a/migration.sql', 'prisma/migrations/20240101120000_b/migration.sql'],
  ['migrations/2024-01-01-120000_a/up.sql', 'migrations/2024-01-01-120000_b/up.sql'],
  ['src/main/resources/db/migration/V2__a.sql', 'src/main/resources/db/migration/V02.0__b.sql'],
  ['ddl/V1_1__a.sql', 'ddl/V1.1__b.sql'],
  ['store/000002_a.up.sql', 'store/000002_b.up.sql'],
  ['sql/schema/002_a.sql', 'sql/schema/2_b.sql'],
  ['migrations/002-a.js', 'migrations/002-b.js'],
  ['migrations/002.do.a.sql', 'migrations/002.do.b.sql'],
  ['migrations/postgres/002_a.sql', 'migrations/postgres/002_2fa.sql'],
  ['drizzle/0002_a.sql', 'drizzle/0002_b.sql'],
  ['shop/migrations/0002_a.py', 'shop/migrations/0002_b.py'],
])('%s clashes with %s', (had, added) => {
  expect(clashing({ [had]: '' }, { [added]: '' })).toEqual([had, added]);
});

test.each([
  ['migrations/002_a.sql', 'migrations/003_b.sql'],
  ['migrations/002_a.up.sql', 'migrations/002_a.down.sql'],
  ['migrations/002_a_up.sql', 'migrations/002_a_down.sql'],
  ['migrations/002_a.mysql.up.sql', 'migrations/002_a.sqlite.up.sql'],
  ['migrations/mysql/002_a.sql', 'migrations/sqlite/002_b.sql'],
  ['migrations/002_a.go', 'migrations/002_a_test.go'],
  ['migrations/2024-01-01-a.sql', 'migrations/2024-01-01-b.sql'],
  ['migrations/2024_01_01_000001_a.php', 'migrations/2024_01_01_000002_b.php'],
  ['db/migration/V1.1__a.sql', 'db/migration/V1.10__b.sql'],
  ['db/migration/V2__a.sql', 'db/migration/U2__undo_a.sql'],
  ['migrations/01_a.md', 'migrations/01_b.md'],
  ['docs/adr/0002-a.md', 'docs/adr/0002-b.md'],
  ['db/seeds/01_a.sql', 'db/seeds/01_b.sql'],
  ['reports/2024_a.sql', 'reports/2024_b.sql'],
  ['test/fixtures/migrations/1_a.sql', 'test/fixtures/migrations/1_b.sql'],
  ['api/versions/v1.py', 'api/versions/v1_beta.py'],
])('%s stands beside %s', (had, added) => {
  expect(clashing({ [had]: '' }, { [added]: '' })).toEqual([]);
});

test('a clash that was there is not new', () => {
  const had = { 'migrations/1_a.sql': '', 'migrations/1_b.sql': '' };
  expect(clashing(had, { 'migrations/2_c.sql': '' })).toEqual([]);
  expect(clashing(had, { 'migrations/1_c.sql': '' })).toHaveLength(3);
});

const list = (names) => `[\r\n${names.map((name) => `        ("shop", '${name}'),  # it's [needed]\r\n`).join('')}`;
const django = (name, follows, replaces = []) => ({
  [`shop/migrations/${name}.py`]: `class Migration(migrations.Migration):\r\n    replaces = ${list(replaces)}]
    dependencies = ${list(follows)}        migrations.swappable_dependency(settings.USER), ('auth', '0002_a')]\r\n`,
});

test('Django: two leaves clash, whatever their numbers', () => {
  const had = {
    ...django('0001_initial', []),
    ...django('0002_a', ['0001_initial']),
    'shop/migrations/__init__.py': '',
  };
  expect(clashing(had, django('0003_b', ['0001_initial']))).toEqual([
    'shop/migrations/0002_a.py',
    'shop/migrations/0003_b.py',
  ]);
  expect(clashing(had, django('0002_b', ['0002_a']))).toEqual([]);
  expect(
    clashing(had, { ...django('0002_b', ['0001_initial']), ...django('0003_merge', ['0002_a', '0002_b']) }),
  ).toEqual([]);
  const squashed = django('0001_squashed', [], ['0001_initial', '0002_a']);
  expect(clashing(had, squashed)).toEqual([]);
  expect(clashing({ ...had, ...squashed }, django('0003_c', ['0002_a']))).toEqual([]);
  expect(clashing({ ...had, ...django('0002_b', ['0001_initial']) }, django('0003_c', ['0002_b']))).toEqual([]);
});

const alembic = (id, down, labels = 'None') => ({
  [`alembic/versions/${id}_step.py`]: `\uFEFFrevision: str = '${id}'\ndown_revision: Union[str, None] = ${down}\nbranch_labels = ${labels}\n`,
});

test('Alembic: two heads clash, unless one is a labelled branch', () => {
  const had = { ...alembic('a1', 'None'), ...alembic('b2', '"a1"') };
  expect(clashing(had, alembic('c3', "'a1'"))).toHaveLength(2);
  expect(clashing(had, alembic('c3', "'b2'"))).toEqual([]);
  expect(clashing(had, { ...alembic('c3', "'a1'"), ...alembic('d4', "(\n'b2',\n'c3')") })).toEqual([]);
  expect(clashing(had, alembic('c3', 'None', "('billing',)"))).toEqual([]);
  const labelled = { ...alembic('a1', 'None', "('main',)"), ...alembic('b2', '"a1"') };
  expect(clashing(labelled, alembic('c3', "'a1'"))).toHaveLength(2);
});
