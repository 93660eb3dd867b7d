PRAGMA application_id = 1280266821;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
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
CREATE TABLE chat_participants (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	shared_book_ids TEXT NOT NULL, 
	card_ids TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES chats (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "chat_participants" VALUES('participants:day','day','["mill"]','["card"]');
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
CREATE TABLE deleted_messages (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	messages TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES chats (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "deleted_messages" VALUES('deleted-messages:day','day','{"m9":["ab",5]}');
CREATE TABLE deletions (
	id INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	label TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	title TEXT NOT NULL, 
	members TEXT NOT NULL, 
	book_ids TEXT NOT NULL, 
	data BLOB NOT NULL, 
	attachments BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "deletions" VALUES(1,1.79858828248224377624e+09,'delete','entries','Ferry','["Ferry"]','["mill"]',X'78018D53CB8EDB300CBCF72B0A9D8DC516D8CBFAD64B7F22080459626C21B2685092D334C8BF776439D92DD002BD597CCC7086F4E1F8E5A02866F194547753DEA95EFD2091ABEAD4C07CD65B64F6212070E2E048B6502C2120E003E9335D55DFDE4B309654FFFEF2DAA9523BDF3BB59A5000DEDF54F63920FBC4B71C33B811F93E70C95F37DE17F000110D0775DA0639760A95299B5A7A322151A79C4F660804863D900835CEC8B58E539BD11578F456F5982551209BFD0AF62C05FDC99AA81D2D797A8C6E4D229D2826DFEA9AA0D9643BE9CBC4D079617140DE95722DE4B8C12341A2FA6FAFA0DA41DF3A25686AE902DD59473357F5D0E7C7C8427A286EA40F4D297B7B7E5A691966F305048DD05130CFE4223C98C1079F11DA680BA6FF23DA74D24F1B8A232D648BA46DDEDDB0456885F97FC96C4CBAC4ECC3E72CB48DC2656912B64F7D213F4E50B08DD042BC6269DE41E94E54276BA964597C1C1F8A7074E348B22FAB39BDE0CDD16035C98A5F9AC33B50ABB093116333CEF07F6A76BC66D43F717006D5BC79F95846234B96A211CF4F31FB0C4226B3E8C8B95EF68EBBE2C420F0D7A7AB3425335AE07BFB8FB07BE39C9E697E40DE71DC0686D5A6DBFD7EFC0DD22443E2',X'');
CREATE TABLE embeddings (
	id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "embeddings" VALUES('embedding','tiny',X'0000000000000000');
CREATE TABLE entities (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	entry_id TEXT, 
	state_entry_id TEXT, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	aliases TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "entities" VALUES('entity','story','Oda',NULL,'Oda','character','["the miller"]');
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
CREATE TABLE expectations (
	id TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	entry_id TEXT, 
	tokens INTEGER, 
	message_id TEXT NOT NULL, 
	profile_id TEXT NOT NULL, 
	books TEXT NOT NULL, 
	claim TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(chat_id) REFERENCES chats (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "expectations" VALUES('expectation','day','Wheel',NULL,'m0','profile','{"town":false}','fires');
CREATE TABLE file_links (
	id TEXT NOT NULL, 
	card_id TEXT, 
	subject_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	format TEXT NOT NULL, 
	exported BOOLEAN NOT NULL, 
	file_digest TEXT NOT NULL, 
	content_digest TEXT NOT NULL, at FLOAT DEFAULT '0' NOT NULL, with_notes BOOLEAN DEFAULT 0 NOT NULL, without_unused BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "file_links" VALUES('link',NULL,'mill','m.json','x',1,'d','',0.0,0,0);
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
CREATE TABLE history (
	id INTEGER NOT NULL, 
	record_id TEXT, 
	members TEXT, 
	at FLOAT NOT NULL, 
	label TEXT NOT NULL, 
	from_file BOOLEAN NOT NULL, 
	has_text BOOLEAN NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "history" VALUES(1,'Oda',NULL,1.7985882824322826862e+09,'draft',0,1,X'78018BAE562A4F2C56B2AAAED5512A2EC8C94C4E55B28A36D43134D6514ACA2F2D51F04F49548AAD8D0500FCCD0C73');
INSERT INTO "history" VALUES(2,'Oda',NULL,1.79858828246407032014e+09,'rewrite',0,1,X'78018BAE562A4F2C56B2AA564ACECF2B49CD2B51B252725448CB2C2A2E5148294A4C2BD153AAAD8D0500FCBA0D17');
CREATE TABLE memories (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	scene_id TEXT, 
	topic TEXT NOT NULL, 
	text TEXT NOT NULL, 
	created TEXT NOT NULL, 
	used TEXT NOT NULL, 
	updated TEXT NOT NULL, 
	archived BOOLEAN NOT NULL, 
	carried TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	model TEXT NOT NULL, 
	passage TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(scene_id) REFERENCES scenes (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "memories" VALUES('memory','story','scene','general','The weir is open.','','','',0,'{}','','','');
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
CREATE TABLE mind_turns (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	mind_id TEXT NOT NULL, 
	scene_id TEXT, 
	message_id TEXT, 
	judged_id TEXT, 
	replaces INTEGER, 
	place FLOAT NOT NULL, 
	fills TEXT NOT NULL, 
	promotion TEXT NOT NULL, 
	impression TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	model TEXT NOT NULL, 
	passage TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(mind_id) REFERENCES minds (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(scene_id) REFERENCES scenes (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "mind_turns" VALUES('turn','story','mind',NULL,NULL,NULL,NULL,0.0,'["Rain is coming."]','','','','','');
CREATE TABLE minds (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	impressions_size INTEGER NOT NULL, 
	mindspace_size INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "minds" VALUES('mind','story','Oda',10,5);
CREATE TABLE pending_extractions (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	extraction TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES scenes (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "pending_extractions" VALUES('proposals:scene','scene','{"proposals":[]}');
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
CREATE TABLE queued_scenes (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES scenes (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "queued_scenes" VALUES('queued:scene','scene',1);
CREATE TABLE scenes (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	chat_id TEXT, 
	first_message_id TEXT, 
	last_message_id TEXT, 
	place FLOAT NOT NULL, 
	name TEXT NOT NULL, 
	text TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	model TEXT NOT NULL, 
	passage TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "scenes" VALUES('scene','story',NULL,NULL,NULL,0.0,'Dawn','Oda opens the weir.','','','','');
CREATE TABLE silences (
	id TEXT NOT NULL, 
	entry_id TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "silences" VALUES('silence','Oda','short-key');
CREATE TABLE snapshots (
	id TEXT NOT NULL, 
	book_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	taken_at FLOAT NOT NULL, 
	entry_count INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "snapshots" VALUES('d0321425021ef480','mill','First',1.798588282488689661e+09,4,X'789CED564B8FD33010BEF32B229FABAADD8503BD7141E280D803D21E10B21C7B9A5875EC686CB794AAFF9D71EDBA0F96A5F7ED29F13CBE797E89776C0DE8B5B36C319FB0D6B9155BEC98566CC1066D0C9B302B06A0D3D77C022B5A03A40E1861C2D6C244F0E4B29F3029107552EDF6FBFDBB1D5B3AA3002BDC13B8D1004164394F421B8D99B0D108492166D30F355A35BE88F712EC6741796E2F614FEE05FAE37456A1ABC3DFD060036E2BF2730F605ECD97406312D373A90DF0156C8F36B5312CE860E00C4E3A1B281049BEF7D06C92B40911AD6F5A306ED38424058D53B22540C2F8C10E56ECE7C1D90791BC97C2781A80D2BE5451041EC84609DCF2E24C5EC6755A1ED2F4604006BD86E300BD14962B18437FCC5C0A0FDC83F53ADB65E92082ECF9A67754E6C6A1F2B5192E19A6FD217852A4D1CC67F45E40DF4F18BAD480A48ED48AC0CB20A83EDD5987C0DBA83A38D5E48396ABDA49E9A8FF6E638F67054654E588AE15AD363A6C4BD848D95F48739DF04B9AA88023C858F6BD441B11D6348F173487483CDAA0CDB9968274E8E2984B38BC721A58D7879242163922166A05152E6596555E3AD4B63B161150771DB1300F2B777AA4B3B38246E325EA319CE7952D642F50C8409B798B4DC1CB2DF9270E4D2C356F18C3959197C416D4EEDA17410487DCBA9096BDE8D6B46254E0EFB3AD14313872A10C3341A97142293EC070847CE1037249C76F4AFC87E5F34AC8F92D84CC80273A7E6A693F1B929E33CF91D19D7777DEBD5DDE3DE9E18A77F50F5A78F75079F7700BEF32E035EF487ACEBB918CEEBCBBF3EEEDF2EE99EE80AFDC3E1F2BE91E6FBA7D66B413EBBE8486965BF9C37D1369F3B169855C5DDC3A93CF9D847712BE1912FE0186434FCA');
CREATE TABLE state_changes (
	id TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	scene_id TEXT NOT NULL, 
	entity_id TEXT NOT NULL, 
	message_id TEXT, 
	place FLOAT NOT NULL, 
	category TEXT NOT NULL, 
	verb TEXT NOT NULL, 
	value TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	model TEXT NOT NULL, 
	passage TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(story_id) REFERENCES stories (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(scene_id) REFERENCES scenes (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(entity_id) REFERENCES entities (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "state_changes" VALUES('change','story','scene','entity',NULL,0.0,'location','set','the weir','','','');
CREATE TABLE stories (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "stories" VALUES('story','The flood','{}');
CREATE TABLE sync_bases (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	fingerprints TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "sync_bases" VALUES('sillytavern-base:mill:ab','mill','{"Wheel":"ab"}');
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
CREATE INDEX ix_snapshots_book_id ON snapshots (book_id);
CREATE INDEX ix_expectations_chat_id ON expectations (chat_id);
CREATE INDEX ix_history_record_id ON history (record_id);
CREATE INDEX ix_scenes_story_id ON scenes (story_id);
CREATE INDEX ix_entities_story_id ON entities (story_id);
CREATE INDEX ix_state_changes_story_id ON state_changes (story_id);
CREATE INDEX ix_state_changes_entity_id ON state_changes (entity_id);
CREATE INDEX ix_state_changes_scene_id ON state_changes (scene_id);
CREATE INDEX ix_memories_scene_id ON memories (scene_id);
CREATE INDEX ix_memories_story_id ON memories (story_id);
CREATE INDEX ix_minds_story_id ON minds (story_id);
CREATE INDEX ix_mind_turns_mind_id ON mind_turns (mind_id);
CREATE INDEX ix_mind_turns_scene_id ON mind_turns (scene_id);
CREATE INDEX ix_mind_turns_story_id ON mind_turns (story_id);
CREATE INDEX ix_chat_participants_owner_id ON chat_participants (owner_id);
CREATE INDEX ix_deleted_messages_owner_id ON deleted_messages (owner_id);
CREATE INDEX ix_sync_bases_owner_id ON sync_bases (owner_id);
CREATE INDEX ix_pending_extractions_owner_id ON pending_extractions (owner_id);
CREATE INDEX ix_queued_scenes_owner_id ON queued_scenes (owner_id);
COMMIT;
