// Stands in for `cursor/canvas`. The theme and the saved state come from `Host`.
import { createContext, useContext, useState } from 'react';

const themes = {
  light: { kind: 'light', text: { primary: '#1f2328' }, bg: { editor: '#ffffff', elevated: '#f6f7f9' } },
  dark: { kind: 'dark', text: { primary: '#e4e4e4' }, bg: { editor: '#181818', elevated: '#202020' } },
};
const tones = { success: '#2f9e55', danger: '#e0454f', warning: '#c98a14', info: '#3b82f6', neutral: '#888888' };
const LINE = '1px solid #8884';
const Context = createContext();

export function Host({ theme = 'light', saved = {}, children }) {
  const [state, setState] = useState(saved);
  const { text, bg } = themes[theme];
  const style = { padding: 24, font: '14px/1.45 system-ui, sans-serif', color: text.primary, background: bg.editor };
  return (
    <Context value={{ theme: themes[theme], state, setState }}>
      <main style={style}>{children}</main>
    </Context>
  );
}

export const useHostTheme = () => useContext(Context).theme;

export function useCanvasState(key, initial) {
  const { state, setState } = useContext(Context);
  return [state[key] ?? initial, (value) => setState({ ...state, [key]: value })];
}

export const Stack = ({ gap, children }) => (
  <div style={{ display: 'flex', flexDirection: 'column', gap }}>{children}</div>
);
export const Row = ({ gap, wrap, children }) => (
  <div style={{ display: 'flex', flexWrap: wrap && 'wrap', gap }}>{children}</div>
);
export const H1 = ({ children }) => <h1 style={{ margin: 0, fontSize: 24 }}>{children}</h1>;
export const H2 = ({ children }) => <h2 style={{ margin: 0, fontSize: 17 }}>{children}</h2>;
export const H3 = ({ children }) => <h3 style={{ margin: 0, fontSize: 14 }}>{children}</h3>;
export const Code = ({ children }) => <code style={{ padding: '1px 5px', background: '#8882' }}>{children}</code>;

export const Text = ({ tone, size, children }) => (
  <p style={{ margin: 0, opacity: tone ? 0.72 : 1, fontSize: size === 'small' ? 12 : 14 }}>{children}</p>
);

export const Stat = ({ value, label, tone }) => (
  <div>
    <div style={{ fontSize: 22, fontWeight: 600, color: tones[tone] }}>{value}</div>
    <Text tone="secondary" size="small">
      {label}
    </Text>
  </div>
);

export const Callout = ({ tone = 'neutral', title, children }) => (
  <div
    style={{ padding: '8px 12px', borderRadius: 6, border: `1px solid ${tones[tone]}`, background: `${tones[tone]}18` }}
  >
    <div style={{ fontWeight: 600 }}>{title}</div>
    {children}
  </div>
);

export function Pill({ active, onClick, children }) {
  const style = { padding: '3px 10px', border: LINE, borderRadius: 12, font: 'inherit', color: 'inherit' };
  return (
    <button
      type="button"
      aria-pressed={active}
      onClick={onClick}
      style={{ ...style, background: active ? '#8885' : 'none' }}
    >
      {children}
    </button>
  );
}

export function Table({ headers, rows }) {
  const style = { padding: '5px 10px', borderBottom: LINE, textAlign: 'left', verticalAlign: 'top' };
  const line = (Cell, cells) =>
    cells.map((cell, at) => (
      <Cell key={String(at)} style={style}>
        {cell}
      </Cell>
    ));
  return (
    <table style={{ width: '100%', borderCollapse: 'collapse', fontSize: 13 }}>
      <thead>
        <tr>{line('th', headers)}</tr>
      </thead>
      <tbody>
        {rows.map((cells, at) => (
          <tr key={String(at)}>{line('td', cells)}</tr>
        ))}
      </tbody>
    </table>
  );
}
