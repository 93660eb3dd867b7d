PRAGMA application_id = 1280266821;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE bindings (
	id TEXT NOT NULL, 
	book_id TEXT NOT NULL, 
	owner_id TEXT, 
	tier TEXT NOT NULL, 
	place FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "bindings" VALUES('mill-global','mill',NULL,'global',0.0);
INSERT INTO "bindings" VALUES('town-global','town',NULL,'global',1.0);
CREATE TABLE books (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	"values" TEXT NOT NULL, 
	carried TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "books" VALUES('mill','Mill',1,'{}','{}');
INSERT INTO "books" VALUES('town','Town',1,'{}','{}');
CREATE TABLE cards (
	id TEXT NOT NULL, 
	book_id TEXT, 
	picture_id TEXT, 
	version INTEGER NOT NULL, 
	file_name TEXT NOT NULL, 
	"values" TEXT NOT NULL, 
	carried TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(picture_id) REFERENCES pictures (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "cards" VALUES('card','town','picture',3,'','{"name":"Guide"}','{"x":[null]}');
CREATE TABLE chats (
	id TEXT NOT NULL, 
	card_id TEXT, 
	persona_id TEXT, 
	name TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	character_name TEXT NOT NULL, 
	is_group BOOLEAN NOT NULL, 
	linked_book_name TEXT NOT NULL, 
	carried TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(card_id) REFERENCES cards (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(persona_id) REFERENCES personas (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "chats" VALUES('day',NULL,NULL,'Day','Ren','',0,'','{}');
CREATE TABLE entries (
	id TEXT NOT NULL, 
	book_id TEXT NOT NULL, 
	folder_id TEXT, 
	file_key TEXT, 
	place FLOAT NOT NULL, 
	uid TEXT NOT NULL, 
	"values" TEXT NOT NULL, 
	carried TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(folder_id) REFERENCES folders (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "entries" VALUES('Wheel','mill',NULL,NULL,0.0,'0','{"title":"Wheel","content":"The wheel turns below the weir.","keys":["wheel"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}');
INSERT INTO "entries" VALUES('Oda','mill','People',NULL,1.0,'1','{"title":"Oda","content":"About Oda.","keys":["oda"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}');
INSERT INTO "entries" VALUES('Pim','mill','Family',NULL,2.0,'2','{"title":"Pim","content":"About Pim.","keys":["pim"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}');
INSERT INTO "entries" VALUES('Weir','mill',NULL,NULL,3.0,'3','{"title":"Weir","content":"It holds the river back.","keys":["weir"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}');
INSERT INTO "entries" VALUES('Market','town',NULL,NULL,0.0,'0','{"title":"Market","content":"About Market.","keys":["market"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}');
CREATE TABLE file_links (
	id TEXT NOT NULL, 
	card_id TEXT, 
	subject_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	format TEXT NOT NULL, 
	exported BOOLEAN NOT NULL, 
	file_digest TEXT NOT NULL, 
	content_digest TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "file_links" VALUES('link',NULL,'mill','m.json','x',1,'d','');
CREATE TABLE folders (
	id TEXT NOT NULL, 
	book_id TEXT NOT NULL, 
	folder_id TEXT, 
	place FLOAT NOT NULL, 
	name TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(folder_id) REFERENCES folders (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "folders" VALUES('People','mill',NULL,0.5,'People',1);
INSERT INTO "folders" VALUES('Family','mill','People',9.0,'Family',1);
CREATE TABLE messages (
	id TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	place FLOAT NOT NULL, 
	name TEXT NOT NULL, 
	text TEXT NOT NULL, 
	is_user BOOLEAN NOT NULL, 
	hidden BOOLEAN NOT NULL, 
	carried TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(chat_id) REFERENCES chats (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "messages" VALUES('m0','day',0.0,'Ren','Is the wheel turning?',1,0,'{}');
INSERT INTO "messages" VALUES('m1','day',1.0,'Guide','It is. 龍 🔔 ‘Oda’s’ too.',0,0,'{}');
CREATE TABLE personas (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "personas" VALUES('persona','Ren','A carter.');
CREATE TABLE pictures (
	id TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "pictures" VALUES('picture',X'000102030405060708090A0B0C0D0E0F');
CREATE TABLE preferences (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "preferences" VALUES('last-place','{"record":"Oda"}');
CREATE TABLE profiles (
	id TEXT NOT NULL, 
	budget INTEGER, 
	name TEXT NOT NULL, 
	host TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	tokenizer TEXT NOT NULL, 
	context INTEGER NOT NULL, 
	seed INTEGER NOT NULL, 
	"trigger" TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "profiles" VALUES('profile',300,'Small','sillytavern','{}','',8192,0,'normal');
CREATE INDEX ix_folders_folder_id ON folders (folder_id);
CREATE INDEX ix_folders_book_id ON folders (book_id);
CREATE INDEX ix_entries_book_id ON entries (book_id);
CREATE INDEX ix_entries_folder_id ON entries (folder_id);
CREATE INDEX ix_bindings_book_id ON bindings (book_id);
CREATE INDEX ix_cards_picture_id ON cards (picture_id);
CREATE INDEX ix_cards_book_id ON cards (book_id);
CREATE INDEX ix_chats_persona_id ON chats (persona_id);
CREATE INDEX ix_chats_card_id ON chats (card_id);
CREATE INDEX ix_messages_chat_id ON messages (chat_id);
COMMIT;
