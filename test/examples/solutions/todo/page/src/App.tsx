import { useState } from 'react';
import { TodoList } from './components/TodoList';
import { add, toggle } from './todos';

export function App() {
  const [todos, setTodos] = useState(add([], 'Water the plants'));
  return (
    <main>
      <h1>MyApp</h1>
      <TodoList todos={todos} onToggle={(id) => setTodos(toggle(todos, id))} />
      <form action={(data) => setTodos(add(todos, String(data.get('text'))))}>
        <input name="text" aria-label="New to-do" />
      </form>
    </main>
  );
}
