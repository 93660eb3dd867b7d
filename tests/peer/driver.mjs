// Starts SillyTavern and a headless browser, then calls the app's own exported functions.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { play, playSetup } from './play.mjs';

const home = process.env.PEER_HOME;
const { chromium } = createRequire(path.join(home, 'x.js'))('playwright-core');
const app = path.join(home, 'node_modules', 'sillytavern');
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const print = (value) => new Promise((done) => process.stdout.write(JSON.stringify(value) + '\n', done));

const offlineConfig = (extensions) => `
listen: false
whitelistDockerHosts: false
browserLaunch: {enabled: false}
enableDownloadableTokenizers: false
enableServerPluginsAutoUpdate: false
backups: {chat: {enabled: false, checkIntegrity: false}}
extensions: {enabled: ${extensions}, autoUpdate: false, models: {autoDownload: false}}
`;

function freePort() {
  return new Promise((done) => {
    const probe = net.createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => done(port));
    });
  });
}

async function withSillyTavern(work, { extensions = false, adjust, beforeLoad } = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'peer-'));
  const user = path.join(root, 'data', 'default-user');
  fs.mkdirSync(user, { recursive: true });
  const settings = JSON.parse(fs.readFileSync(path.join(app, 'default/content/settings.json')));
  Object.assign(settings, { firstRun: false, main_api: 'textgenerationwebui' });
  adjust?.(settings);
  fs.writeFileSync(path.join(user, 'settings.json'), JSON.stringify(settings));
  fs.writeFileSync(path.join(root, 'config.yaml'), offlineConfig(extensions));

  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const server = spawn('node', ['server.js', '--port', port, '--dataRoot', path.join(root, 'data'),
    '--configPath', path.join(root, 'config.yaml')], { cwd: app, stdio: 'ignore' });
  let browser;
  try {
    for (let tries = 0; !(await fetch(url).then((reply) => reply.ok, () => false)); tries++) {
      if (tries > 600 || server.exitCode !== null) throw new Error('SillyTavern did not start');
      await sleep(250);
    }
    browser = await chromium.launch({
      executablePath: execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
    });
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: 'en-US', timezoneId: 'UTC' });
    // The scan logs every entry; silence keeps that out of the timings.
    await page.addInitScript(() => {
      for (const level of ['debug', 'log', 'info', 'warn', 'trace', 'table']) console[level] = () => {};
    });
    await beforeLoad?.(page);
    await page.goto(url, { timeout: 120_000 });
    await page.waitForFunction(() => globalThis.SillyTavern?.getContext().characters.length > 0, null, { timeout: 120_000 });
    await page.evaluate(async () => {
      const { eventSource, event_types, selectCharacterById } = await import('/script.js');
      await new Promise((ready) => eventSource.once(event_types.APP_READY, ready));
      await selectCharacterById(0);
    });
    await work(page, user);
  } finally {
    await browser?.close();
    server.kill();
    await sleep(300);
    fs.rmSync(root, { recursive: true, force: true });
  }
}

// Runs in the page: one scan before each reply in the scenario's chat.
async function replay(scenario) {
  const st = await import('/script.js');
  const wi = await import('/scripts/world-info.js');
  const { power_user } = await import('/scripts/power-user.js');
  const { oai_settings } = await import('/scripts/openai.js');

  const chatModel = { cl100k_base: 'gpt-4-turbo', o200k_base: 'gpt-4o' }[scenario.tokenizer];
  const api = chatModel ? 'openai' : 'textgenerationwebui';
  if (st.main_api !== api) {
    $('#main_api').val(api);
    st.changeMainAPI();
  }
  Object.assign(oai_settings, { chat_completion_source: 'openai', openai_model: chatModel ?? 'gpt-4-turbo' });
  power_user.tokenizer = scenario.tokenizer === 'gpt2' ? 1 : 0;

  const card = { name: 'Guide', description: '', personality: '', scenario: '', creator_notes: '', depth_prompt: '', ...scenario.character };
  const tier = (name) => scenario.books.filter((book) => book.tier === name).map((book) => book.name);
  const character = st.characters[st.this_chid];
  const [primaryBook, ...extraBooks] = tier('character');
  Object.assign(character, { name: card.name, avatar: `${card.name}.png`, description: card.description, personality: card.personality, scenario: card.scenario });
  character.data.creator_notes = card.creator_notes;
  character.data.extensions = { world: primaryBook, depth_prompt: { prompt: card.depth_prompt } };
  st.setCharacterName(card.name);
  st.setUserName(scenario.user?.name ?? 'User', { toastPersonaNameChange: false });
  power_user.persona_description = scenario.user?.description ?? '';
  power_user.persona_description_lorebook = tier('persona')[0] ?? '';
  st.updateChatMetadata({ world_info: tier('chat')[0] }, true);
  wi.world_info.charLore = [{ name: card.name, extraBooks }];
  for (const book of scenario.books) wi.worldInfoCache.set(book.name, book.data);
  wi.updateWorldInfoSettings({
    world_info_depth: 2, world_info_budget: 25, world_info_budget_cap: 0, world_info_include_names: true,
    world_info_recursive: true, world_info_case_sensitive: false, world_info_match_whole_words: true,
    world_info_character_strategy: 1, world_info_min_activations: 0, world_info_min_activations_depth_max: 0,
    world_info_max_recursion_steps: 0, world_info_use_group_scoring: false, ...scenario.settings,
  }, tier('global'));

  const fields = st.getCharacterCardFields();
  const sources = {
    personaDescription: fields.persona, characterDescription: fields.description, characterPersonality: fields.personality,
    characterDepthPrompt: fields.charDepthPrompt, scenario: fields.scenario, creatorNotes: fields.creatorNotes,
    trigger: scenario.trigger ?? 'normal',
  };
  let overflowed = false;
  const watch = (pass) => { overflowed = pass.budget.overflowed; };
  st.eventSource.on(st.event_types.WORLDINFO_SCAN_DONE, watch);
  const random = Math.random;
  if (scenario.roll !== undefined) Math.random = () => scenario.roll;

  const visible = scenario.chat.filter((message) => !message.is_system);
  const lines = visible.map((message) => (wi.world_info_include_names ? `${message.name}: ${message.mes}` : message.mes));
  const turns = [];
  const started = performance.now();
  try {
    for (let seen = 1; seen <= visible.length; seen++) {
      const replyFollows = seen < visible.length ? !visible[seen].is_user : visible[seen - 1].is_user;
      if (!replyFollows) continue;
      overflowed = false;
      const scan = await wi.checkWorldInfo(lines.slice(0, seen).reverse(), scenario.max_context ?? 8192, false, sources);
      const examples = (side) => scan.EMEntries.filter((each) => each.position === side).map((each) => each.content);
      const prompt = {
        before_char: scan.worldInfoBefore, after_char: scan.worldInfoAfter,
        before_examples: examples(0), after_examples: examples(1),
        before_note: scan.ANBeforeEntries, after_note: scan.ANAfterEntries,
        at_depth: scan.WIDepthEntries.map(({ depth, role, entries }) => ({ depth: depth ?? 4, role, entries })),
        outlets: scan.outletEntries,
      };
      turns.push({
        messages: seen, overflowed,
        fired: [...scan.allActivatedEntries].map((entry) => `${entry.world}.${entry.uid}`),
        prompt: Object.fromEntries(Object.entries(prompt).filter(([, part]) => Object.keys(part).length)),
      });
    }
  } finally {
    Math.random = random;
    st.eventSource.removeListener(st.event_types.WORLDINFO_SCAN_DONE, watch);
  }
  return { turns, seconds: (performance.now() - started) / 1000 };
}

// Runs in the page: uploads a card through the app's import route and reads back its embedded book.
async function importCard({ name, base64 }) {
  const st = await import('/script.js');
  const wi = await import('/scripts/world-info.js');
  const form = new FormData();
  form.append('avatar', new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  form.append('file_type', name.split('.').pop().toLowerCase());
  const reply = await fetch('/api/characters/import', { method: 'POST', body: form, headers: st.getRequestHeaders({ omitContentType: true }) });
  const stored = reply.ok ? await reply.json() : {};
  if (!stored.file_name) return { accepted: false };
  const { data } = await (await fetch('/api/characters/get', {
    method: 'POST', headers: st.getRequestHeaders(), body: JSON.stringify({ avatar_url: `${stored.file_name}.png` }),
  })).json();
  const entries = data.character_book ? wi.convertCharacterBook(structuredClone(data.character_book)).entries : null;
  return { accepted: true, card: data, entries };
}

// Runs in the page: imports a lorebook as the World Info panel does and reads back what was stored.
async function importBook({ name, base64, storedAs }) {
  const wi = await import('/scripts/world-info.js');
  await wi.importWorldInfo(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], storedAs + name.slice(name.lastIndexOf('.'))));
  return wi.world_names.includes(storedAs) ? { accepted: true, entries: (await wi.loadWorldInfo(storedAs)).entries } : { accepted: false };
}

const [command, ...files] = process.argv.slice(2);
const scenarios = () => files.flatMap((file) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).map((line) => JSON.parse(line)));
const upload = (file) => ({ name: path.basename(file), base64: fs.readFileSync(file, 'base64') });
const commands = {
  async scan(page) {
    for (const scenario of scenarios()) {
      // Some malformed books make the scan throw; that is an answer too.
      const answer = await page.evaluate(replay, scenario).then(({ turns }) => ({ turns }), (error) => ({ error: error.message }));
      await print({ ...scenario, ...answer });
    }
  },
  async play(page, user) {
    for await (const played of play(page, user, scenarios())) await print(played);
  },
  async time(page) {
    for (const scenario of scenarios()) {
      const { turns, seconds } = await page.evaluate(replay, scenario);
      await print({ name: scenario.name, turns: turns.length, seconds });
    }
  },
  async card(page) {
    for (const file of files) await print({ file: path.basename(file), ...(await page.evaluate(importCard, upload(file))) });
  },
  async book(page) {
    for (const [index, file] of files.entries()) {
      await print({ file: path.basename(file), ...(await page.evaluate(importBook, { ...upload(file), storedAs: `book${index}` })) });
    }
  },
};
if (!Object.hasOwn(commands, command) || !files.length) {
  console.error('usage: sillytavern scan|play|time SCENARIOS.jsonl... | card CARD... | book LOREBOOK...');
  process.exit(2);
}
await withSillyTavern(commands[command], command === 'play' ? playSetup : {});
