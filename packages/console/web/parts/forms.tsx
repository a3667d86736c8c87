import {
  Button,
  type ButtonProps,
  Group,
  Modal,
  NativeSelect,
  type NativeSelectProps,
  Stack,
  Text,
} from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAgents, useChange } from '../api.ts';
import { t } from '../words/index.ts';
import { Problem } from './page.tsx';

/** The props of a text input that holds its own value. */
export function useField(initial = '') {
  const [value, setValue] = useState(initial);
  const props = { value, onChange: ({ target }: { target: { value: string } }) => setValue(target.value) };
  return { value, props, set: setValue };
}

export function parseJson(name: string, text: string) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${name}: ${t.notJson}`);
  }
}

/** One for each form that is filled in, so that sending it twice does the work once. */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export const Form = ({ onSubmit, children }: { onSubmit(): void; children: ReactNode }) => (
  <form
    onSubmit={(event) => {
      event.preventDefault();
      onSubmit();
    }}
  >
    <Stack gap="sm">{children}</Stack>
  </form>
);

interface DialogProps {
  title: string;
  hint?: string;
  /** The words on the button, if not the title. */
  verb?: string;
  color?: string;
  act(): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

/** Asks before a change. It stays open, with the cause, if the change is refused. */
export function Dialog({ title, hint, verb = title, color, act, onClose, children }: DialogProps) {
  const change = useChange(act, onClose);
  return (
    <Modal opened onClose={onClose} title={title} size={children ? 'lg' : 'md'}>
      <Form onSubmit={change.mutate}>
        {hint && (
          <Text size="sm" c="dimmed">
            {hint}
          </Text>
        )}
        {children}
        <Problem error={change.error} />
        <Group justify="flex-end" gap="xs" mt={4}>
          <Button variant="default" onClick={onClose}>
            {t.back}
          </Button>
          <Button type="submit" color={color} loading={change.isPending}>
            {verb}
          </Button>
        </Group>
      </Form>
    </Modal>
  );
}

/** A button that opens a dialog, and gets the focus back from it. */
export function Opener({ dialog, ...button }: ButtonProps & { dialog(close: () => void): ReactNode }) {
  const [opener, setOpener] = useState<HTMLElement>();
  const close = () => {
    setOpener(undefined);
    opener?.focus();
  };
  return (
    <>
      <Button {...button} onClick={({ currentTarget }) => setOpener(currentTarget)} />
      {opener && dialog(close)}
    </>
  );
}

export const ConfirmButton = ({ ask, ...button }: ButtonProps & { ask: Omit<DialogProps, 'onClose'> }) => (
  <Opener variant="default" {...button} dialog={(close) => <Dialog color="red" {...ask} onClose={close} />} />
);

export const options = (none: string, labels: Record<string, string>) =>
  [['', none], ...Object.entries(labels)].map(([value = '', label = '']) => ({ value, label }));

/** A filter offers the retired agents too, whose threads are still there. A choice `forNewWork` does not. */
export function AgentSelect({
  none = t.allAgents,
  forNewWork,
  ...select
}: NativeSelectProps & { none?: string; forNewWork?: boolean }) {
  const agents = useAgents(true).data?.filter(({ retired }) => !(retired && forNewWork)) ?? [];
  const names = agents.map(({ name, retired }) => ({
    value: name,
    label: retired ? t.agents.retiredName(name) : name,
  }));
  return <NativeSelect aria-label={t.agent} data={[{ value: '', label: none }, ...names]} {...select} />;
}
