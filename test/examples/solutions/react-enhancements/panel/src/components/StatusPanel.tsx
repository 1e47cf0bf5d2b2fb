import { useToggle } from '../useToggle';

export function StatusPanel({ tasks }: { tasks: { title: string; done: boolean }[] }) {
  const [isOpen, toggle] = useToggle();
  const left = tasks.filter(({ done }) => !done);
  return (
    <section>
      <button type="button" onClick={toggle}>
        {tasks.length - left.length} of {tasks.length} done
      </button>
      <ul>{isOpen && left.map(({ title }) => <li key={title}>{title}</li>)}</ul>
    </section>
  );
}
