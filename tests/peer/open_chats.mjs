// Opens chats in a running SillyTavern as a user would, and prints what its own scan makes of each.
// Arguments: its address, user name, password, and a JSON list of {avatar or group, chat}.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';

const { chromium } = createRequire(path.join(process.env.PEER_HOME, 'x.js'))('playwright-core');
const [address, username, password, chats] = process.argv.slice(2);

// Runs in the page. The books, persona, settings and prompt size are all the app's own choice.
async function scanChats(wanted) {
  const st = await import('/script.js');
  const wi = await import('/scripts/world-info.js');
  const groups = await import('/scripts/group-chats.js');
  await new Promise((ready) => st.eventSource.once(st.event_types.APP_READY, ready));
  const answers = [];
  for (const { avatar, group, chat } of wanted) {
    if (group) {
      await groups.openGroupById(group);
    } else {
      await st.selectCharacterById(st.characters.findIndex((each) => each.avatar === avatar));
      await st.openCharacterChat(chat);
    }
    await new Promise((done) => setTimeout(done, 1000)); // the persona follows a moment later
    const lines = st.chat.map((message) => `${message.name}: ${message.mes}`);
    const fired = [];
    for (let seen = 1; seen <= lines.length; seen++) {
      const reply = st.chat[seen];
      if (reply ? reply.is_user : !st.chat[seen - 1].is_user) continue;
      if (group) st.setCharacterId(st.characters.findIndex((each) => each.name === reply.name));
      const scan = await wi.checkWorldInfo(lines.slice(0, seen).reverse(), st.getMaxContextSize(), false, { trigger: 'normal' });
      fired.push([...scan.allActivatedEntries].map((entry) => `${entry.world}.${entry.uid}`));
    }
    answers.push({ persona: st.name1, size: st.getMaxContextSize(), fired });
  }
  return answers;
}

const browser = await chromium.launch({
  executablePath: execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
});
try {
  const page = await browser.newPage({ httpCredentials: { username, password, origin: address } });
  await page.goto(address, { timeout: 120_000 });
  await page.waitForFunction(() => globalThis.SillyTavern?.getContext().characters.length > 0, null, { timeout: 120_000 });
  console.log(JSON.stringify(await page.evaluate(scanChats, JSON.parse(chats))));
} finally {
  await browser.close();
}
