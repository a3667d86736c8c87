import { Alert, Anchor, Button, Divider, Group, Paper, Stack, Text, Textarea, Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Mail } from 'lucide-react';
import { api, BASE, useChange } from '../api.ts';
import { Form, useField } from '../parts/forms.tsx';
import { Empty, Loaded, Page, Problem } from '../parts/page.tsx';
import { Facts, Lines, When } from '../parts/values.tsx';
import { href, requestHref } from '../route.ts';
import { t } from '../words/index.ts';

/** Only an address in this console becomes a link. */
const Body = ({ text }: { text: string }) => (
  <Text size="sm" className="prose">
    {[...text.matchAll(/\S+|\s+/g)].map(({ 0: word, index }) =>
      word.startsWith(`${BASE}#/`) ? (
        <Anchor key={index} href={word} inherit>
          {word}
        </Anchor>
      ) : (
        word
      ),
    )}
  </Text>
);

/** Shows the mail's plain text, never its HTML. */
function Letter({ id }: { id: number }) {
  const query = useQuery({ queryKey: ['mail', id], queryFn: () => api.mail(id), refetchInterval: false });
  const text = useField();
  const reply = useChange(
    () => api.replyToMail(id, text.value),
    () => text.set(''),
  );
  return (
    <Loaded query={query}>
      {(mail) => (
        <Stack gap="sm">
          <Title order={2} fz="md">
            {mail.subject}
          </Title>
          <Facts
            facts={[
              [t.mailbox.from, mail.from],
              [t.mailbox.to, mail.to],
            ]}
          />
          <Divider color="var(--line)" />
          <Body text={mail.text.trimEnd()} />
          {mail.answerable && (
            <Form onSubmit={reply.mutate}>
              <Divider color="var(--line)" />
              <Textarea
                label={t.mailbox.replyAs(mail.to)}
                required
                withAsterisk={false}
                autosize
                minRows={2}
                {...text.props}
              />
              <Problem error={reply.error} />
              {reply.isSuccess && (
                <Alert color="teal" p="sm">
                  {t.mailbox.replied}
                </Alert>
              )}
              <Group>
                <Button type="submit" loading={reply.isPending}>
                  {t.send}
                </Button>
                {mail.requestId && (
                  <Anchor size="sm" href={requestHref(mail.requestId)}>
                    {t.mailbox.openRequest}
                  </Anchor>
                )}
              </Group>
            </Form>
          )}
        </Stack>
      )}
    </Loaded>
  );
}

export function MailboxPage({ id }: { id: number | undefined }) {
  const query = useQuery({ queryKey: ['mails'], queryFn: () => api.mails(), refetchInterval: 2_000 });
  return (
    <Page title={t.nav.mailbox} about={t.mailbox.about} within={id ? 'mailbox' : undefined}>
      <Loaded query={query}>
        {(mails) =>
          mails.length === 0 ? (
            <Empty icon={Mail} title={t.mailbox.none} hint={t.mailbox.noneHint} />
          ) : (
            <div className={id ? 'mailbox' : undefined}>
              <Paper className="rows" visibleFrom={id ? 'md' : undefined}>
                {mails.toReversed().map((mail) => (
                  <a key={mail.id} className="row" href={href(`/mailbox/${mail.id}`)} aria-current={mail.id === id}>
                    <Lines title={mail.subject.replace(/ \[ol-\w+\]$/, '')} note={mail.to} />
                    <When at={mail.at} />
                  </a>
                ))}
              </Paper>
              {id && (
                <Paper p="md">
                  <Letter key={id} id={id} />
                </Paper>
              )}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
