import { useReducer } from 'react';

export const useToggle = () => useReducer((isOn: boolean) => !isOn, false);
