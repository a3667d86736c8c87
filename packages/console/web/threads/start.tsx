import { FileInput, Textarea, TextInput } from '@mantine/core';
import type { NewFile } from '@outerloop/client';
import { useMemo, useState } from 'react';
import { api, useAgents } from '../api.ts';
import { AgentSelect, Dialog, newKey, parseJson, useField } from '../parts/forms.tsx';
import { threadHref } from '../route.ts';
import { t } from '../words/index.ts';

const upload = (file: File) =>
  new Promise<NewFile>((resolve, reject) => {
    const reader = new FileReader();
    const base64 = () => /;base64,(.*)/.exec(String(reader.result))?.[1] ?? '';
    reader.onload = () => resolve({ name: file.name, type: file.type || undefined, content: { base64: base64() } });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

export function StartDialog({ onClose }: { onClose(): void }) {
  const [text, agent, data] = [useField(), useField(), useField()];
  const [files, setFiles] = useState<File[]>([]);
  const idempotencyKey = useMemo(newKey, []);
  const example = useAgents().data?.find(({ name, retired }) => (agent.value ? name === agent.value : !retired))
    ?.examples[0];

  async function start() {
    const request = {
      text: text.value,
      agent: agent.value || undefined,
      data: data.value.trim() ? parseJson('data', data.value) : undefined,
      files: await Promise.all(files.map(upload)),
    };
    location.hash = threadHref((await api.start(request, { idempotencyKey })).id);
  }

  return (
    <Dialog title={t.threads.new} verb={t.threads.start} act={start} onClose={onClose}>
      <Textarea
        label={t.threads.text}
        placeholder={example}
        required
        withAsterisk={false}
        autosize
        minRows={3}
        maxRows={12}
        data-autofocus
        {...text.props}
      />
      <AgentSelect label={t.agent} none={t.threads.anyAgent} forNewWork {...agent.props} />
      <Textarea
        label={t.threads.data}
        autosize
        maxRows={8}
        styles={{ input: { fontFamily: 'monospace' } }}
        {...data.props}
      />
      <FileInput
        label={t.threads.files}
        placeholder={t.threads.chooseFiles}
        multiple
        clearable
        value={files}
        onChange={setFiles}
      />
    </Dialog>
  );
}

export interface ForkPoint {
  /** The last event to keep. Default: all before the end. */
  at?: number;
  /** The prompt that was in use there, to start an edit from. */
  prompt?: string;
}

export function ForkDialog({
  id,
  from,
  mayChange,
  onClose,
}: {
  id: string;
  from: ForkPoint;
  mayChange: boolean;
  onClose(): void;
}) {
  const [prompt, model] = [useField(from.prompt), useField()];
  const idempotencyKey = useMemo(newKey, []);

  async function fork() {
    const changed = prompt.value.trim() && prompt.value !== from.prompt ? prompt.value : undefined;
    const made = await api.fork(
      id,
      { at: from.at, prompt: changed, model: model.value.trim() || undefined },
      { idempotencyKey },
    );
    location.hash = threadHref(made.id);
  }

  return (
    <Dialog title={t.thread.forkHere} verb={t.thread.fork} hint={t.thread.forkHint} act={fork} onClose={onClose}>
      {mayChange && (
        <>
          <Textarea
            label={from.prompt ? t.thread.prompt : t.thread.otherPrompt}
            autosize
            minRows={3}
            maxRows={14}
            {...prompt.props}
          />
          <TextInput label={t.thread.otherModel} {...model.props} />
        </>
      )}
    </Dialog>
  );
}
