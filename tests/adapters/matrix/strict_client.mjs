// Someone whose app trusts only cross-signed devices, in an encrypted DM with the bot.
// Reads [action, ...arguments], one a line, and prints each of the bot's events.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

Promise.withResolvers ??= () => { // Node 20 lacks it
  const made = {};
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
};
const print = (value) => process.stdout.write(JSON.stringify(value) + "\n");
for (const level of ["trace", "debug", "log", "info"]) console[level] = () => {};

const { folder, bot, ...login } = JSON.parse(process.argv[2]);
const installed = createRequire(`${folder}/`);
const sdk = await import(installed.resolve("matrix-js-sdk"));
const { OnlySignedDevicesIsolationMode } = await import(installed.resolve("matrix-js-sdk/lib/crypto-api/index.js"));

const client = sdk.createClient(login);
await client.initRustCrypto({ useIndexedDB: false });
const crypto = client.getCrypto();
crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());
await client.startClient();
await new Promise((resolve) => client.once(sdk.ClientEvent.Sync, resolve));
await crypto.bootstrapCrossSigning({ authUploadDeviceSigningKeys: (upload) => upload(null) });

async function report(event) {
  await client.decryptEventIfNeeded(event);
  while (event.isDecryptionFailure()) { // its key or its device may still be on the way
    console.error("cannot decrypt yet:", event.decryptionFailureReason);
    await new Promise((resolve) => event.once(sdk.MatrixEventEvent.Decrypted, resolve));
  }
  const shield = (await crypto.getEncryptionInfoForEvent(event))?.shieldColour;
  const session = event.getWireContent().session_id;
  const key = (await crypto.exportRoomKeys()).find((each) => each.session_id === session) ?? {};
  const shareable = Object.entries(key).some(([name, value]) => name.endsWith("shared_history") && value);
  const content = event.getOriginalContent();
  print({ id: event.getId(), type: event.getType(), content, shield, session, shareable });
}

let reported = Promise.resolve(); // in order, or a reaction would overtake its message's decryption
client.on(sdk.ClientEvent.Event, (event) => {
  if (event.getSender() === bot) reported = reported.then(() => report(event));
});

const encryption = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };
const { room_id } = await client.createRoom({ is_direct: true, invite: [bot], initial_state: [encryption] });
while (client.getRoom(room_id)?.getMember(bot)?.membership !== "join") {
  await new Promise((resolve) => client.once(sdk.ClientEvent.Sync, resolve));
}
const actions = {
  send: (type, content) => client.sendEvent(room_id, type, content),
  set: (type, content) => client.sendStateEvent(room_id, type, content, ""),
  invite: (user) => client.invite(room_id, user),
  async sendWithoutSenderKey(type, content) {
    const event = new sdk.MatrixEvent({ type, content, room_id });
    await crypto.encryptEvent(event, client.getRoom(room_id));
    const { sender_key, device_id, ...rest } = event.getWireContent();
    const path = `/rooms/${encodeURIComponent(room_id)}/send/m.room.encrypted/${client.makeTxnId()}`;
    await client.http.authedRequest("PUT", path, undefined, rest);
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...values] = JSON.parse(line);
  await actions[action](...values);
}
process.exit(0);
