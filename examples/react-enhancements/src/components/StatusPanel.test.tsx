import { fireEvent, render, screen } from '@testing-library/react';
import { expect, test } from 'vitest';
import { StatusPanel } from './StatusPanel';

test('it counts the tasks that are done, and lists the rest on a click', () => {
  const tasks = [
    { title: 'Plan', done: true },
    { title: 'Build', done: false },
  ];
  render(<StatusPanel tasks={tasks} />);
  expect(screen.queryByRole('listitem')).toBeNull();

  fireEvent.click(screen.getByRole('button', { name: '1 of 2 done' }));
  expect(screen.getByRole('listitem').textContent).toBe('Build');
});
