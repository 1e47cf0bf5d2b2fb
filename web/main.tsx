import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { keepPlaces } from './scroll.ts';
import './styles/base.css';
import './styles/parts.css';
import './styles/diff.css';
import './styles/review.css';
import './styles/views.css';
import './styles/steering.css';
import './styles/finding.css';

keepPlaces();

const root = document.getElementById('app');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
