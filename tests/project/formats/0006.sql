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
INSERT INTO "deletions" VALUES(1,1.79867957662184214592e+09,'delete','entries','Ferry','["Ferry"]','["mill"]',X'78018D53CD8ADB3010BEF7298ACE66D9C25ED6B7BDF4254210B2347144648D19494ED39077DFCF92934DA185DEACF9FB7E66BCDB7FDB298A593C25D55D9577AA573F49E4A23A35309F748D4C3E04040E1C1C490DC51202023E903ED145F5ED3D7B9B8BD053C51C8C25D5BFBFBC76AAACB3DE3BB5985000D75F55F63920FB40B41C33D820F23170C9DF2B93172003030D3B75A8D4F69D4265CA662D3D9890A853CE27330402C21648841A67E4B2125C9BD11578F456F5E0922890CD7E017A9682FE644DD48EE67CBC8BB126914E14936F754DE264B23DEAF391A1FCCCE23079D3CE6B21C73A1E0912D5FF7805D436F4AD5382A6962ED09D7534D3AA1EFAFC1819BE0DC58DF4A529656F4F0F732DC37E3E03A0013A0AE6919C850733F8E0334215B680FD1FD1A6937ED9501C69215B2455BE9B61B3D002F3FF92A948BAC4ECC37316DA46E1323709F5539FC98F4728A8145A88172CCD3B28DD8056662D952C8B8FE35D11CE701C49B66535A767BC391AAC2659F17373781BD42AECD188B11987F93F35DBBC66D43FE7E00C56F3A6F96B190D2C598A463C3FC46C1C844C66D191F37AD9DBDC05270681BF9FAED294CC6881EFEDCFC2EE8D737AA2E93EF286E336306C6DBADE6EFB4F43C54A6F',X'');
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
	carried TEXT NOT NULL, picture_id TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(book_id) REFERENCES books (id) DEFERRABLE INITIALLY DEFERRED, 
	FOREIGN KEY(folder_id) REFERENCES folders (id) DEFERRABLE INITIALLY DEFERRED
);
INSERT INTO "entries" VALUES('Wheel','mill',NULL,NULL,0.0,'0','{"title":"Wheel","content":"The wheel turns below the weir.","keys":["wheel"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}',NULL);
INSERT INTO "entries" VALUES('Oda','mill','People',NULL,1.0,'1','{"title":"Oda","content":"About Oda.","keys":["oda"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}',NULL);
INSERT INTO "entries" VALUES('Pim','mill','Family',NULL,2.0,'2','{"title":"Pim","content":"About Pim.","keys":["pim"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}',NULL);
INSERT INTO "entries" VALUES('Weir','mill',NULL,NULL,3.0,'3','{"title":"Weir","content":"It holds the river back.","keys":["weir"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}',NULL);
INSERT INTO "entries" VALUES('Market','town',NULL,NULL,0.0,'0','{"title":"Market","content":"About Market.","keys":["market"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}',NULL);
INSERT INTO "entries" VALUES('Stall','town',NULL,NULL,1.0,'1','{"title":"Stall","content":"About Stall.","keys":["stall"],"constant":false,"disabled":false,"secondary_keys":[],"logic":0,"selective":true,"scan_depth":null,"case_sensitive":null,"match_whole_words":null,"position":0,"order":100,"depth":4,"role":0,"outlet_name":"","ignore_budget":false,"sticky":null,"cooldown":null,"delay":null,"probability":100,"use_probability":true,"exclude_recursion":false,"prevent_recursion":false,"delay_until_recursion":0,"group":"","group_weight":100,"group_override":false,"use_group_scoring":null,"triggers":[],"match_persona_description":false,"match_character_description":false,"match_character_personality":false,"match_character_depth_prompt":false,"match_scenario":false,"match_creator_notes":false,"vectorized":false,"automation_id":"","add_memo":false}','{}','picture:8a851ff82ee7048ad09ec3847f1ddf44');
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
INSERT INTO "history" VALUES(1,'Oda',NULL,1.79867957659639191624e+09,'draft',0,1,X'78018BAE562A4F2C56B2AAAED5512A2EC8C94C4E55B28A36D43134D6514ACA2F2D51F04F49548AAD8D0500FCCD0C73');
INSERT INTO "history" VALUES(2,'Oda',NULL,1.79867957661941194535e+09,'rewrite',0,1,X'78018BAE562A4F2C56B2AA564ACECF2B49CD2B51B252725448CB2C2A2E5148294A4C2BD153AAAD8D0500FCBA0D17');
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
	description TEXT NOT NULL, picture_id TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "personas" VALUES('persona','Ren','A carter.',NULL);
INSERT INTO "personas" VALUES('pictured','Sam','','picture:8a851ff82ee7048ad09ec3847f1ddf44');
CREATE TABLE pictures (
	id TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "pictures" VALUES('picture',X'000102030405060708090A0B0C0D0E0F');
INSERT INTO "pictures" VALUES('picture:8a851ff82ee7048ad09ec3847f1ddf44',X'0001020304050607');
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
INSERT INTO "snapshots" VALUES('d59ded5836659b02','mill','First',1.79867957663051438333e+09,4,X'789CED564B8FDA3010BEF757443E2304BBEDA1DC7AA9D443D53D54DA4355458E3D9B58389EC80F2845FCF78EB13181B2DB8A2B9C12CFE39BE79778CB56609D42C316F3096B10976CB1654AB205EB95D66CC20CEF814E5FD3090C6F3490DADB0013B6E23A802397DD84096EAD8AAAED6EB77BB7652FA825D802F7043868208824AFA3D004AD276CD05C5088D9F44389568C4FE25D82FDCC29CFCD29ECD13D437F9CCE0A7471F81B1A8CB79B82FCDC01E837F325D010C5F47C511AEA256C8A8D123E581879955631AFBC86510081C65368927CEFA05A476945CEC6550D685C573E4A41D929D95208C2F8C1F656ECE7DED9791EBD5FB8763412A95CAE2B0B1C908DE476536767F2D2D82AB14FDC8106E1D50A0E2375829B5AC2E0BB43E6823BA81D18A7925D92F6DC8BAE5E774885AFD14A574AC76818378AE0491187359FD17B067D3F61166303A23A502B7C9D4743F5A9D620B5AD09B285634DCE2BB12CBD154813C1B5399C25687E6CBCC586374A2BBFC96103657F224D75C22FA18384DA8208990139DA606145F3B8A0D947AA83F14A8FB514A4B5188654C2FEB5A681B59DCF29241112D5AC9250E0626649E5045A65DA4311DEAAB6255EA661A54E0F7446C369344E5835F8715EC94274DC72E16957FFC726E3A596BC8A43138BCDEB077F66E404F1C72A3CF7B5C03DDADAA08FCB9E752B5A312AF0F7682B79F0482E9461A22C358E4B59F7D01F202F7C524E09FA4DF27FF07E5E283ABF8EA229C491A09F1ADAD88AA4632E2219DD997867E2ED32F149F5674C2C7FD9CCC487C2C487EB9898429C3391A463260E647467E29D89B7CBC467BA27BE71677D2C347CBCF2CE9AF08F3CFCE22B5A77E9F6B7544B5CB055C3C5F2E4AE1A7DEEB4BCD3F26668F9077B3E69FE');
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
CREATE INDEX ix_folders_book_id ON folders (book_id);
CREATE INDEX ix_folders_folder_id ON folders (folder_id);
CREATE INDEX ix_entries_book_id ON entries (book_id);
CREATE INDEX ix_entries_folder_id ON entries (folder_id);
CREATE INDEX ix_bindings_book_id ON bindings (book_id);
CREATE INDEX ix_cards_book_id ON cards (book_id);
CREATE INDEX ix_cards_picture_id ON cards (picture_id);
CREATE INDEX ix_chats_persona_id ON chats (persona_id);
CREATE INDEX ix_chats_card_id ON chats (card_id);
CREATE INDEX ix_messages_chat_id ON messages (chat_id);
CREATE INDEX ix_snapshots_book_id ON snapshots (book_id);
CREATE INDEX ix_expectations_chat_id ON expectations (chat_id);
CREATE INDEX ix_history_record_id ON history (record_id);
CREATE INDEX ix_scenes_story_id ON scenes (story_id);
CREATE INDEX ix_entities_story_id ON entities (story_id);
CREATE INDEX ix_state_changes_scene_id ON state_changes (scene_id);
CREATE INDEX ix_state_changes_story_id ON state_changes (story_id);
CREATE INDEX ix_state_changes_entity_id ON state_changes (entity_id);
CREATE INDEX ix_memories_scene_id ON memories (scene_id);
CREATE INDEX ix_memories_story_id ON memories (story_id);
CREATE INDEX ix_minds_story_id ON minds (story_id);
CREATE INDEX ix_mind_turns_story_id ON mind_turns (story_id);
CREATE INDEX ix_mind_turns_mind_id ON mind_turns (mind_id);
CREATE INDEX ix_mind_turns_scene_id ON mind_turns (scene_id);
CREATE INDEX ix_chat_participants_owner_id ON chat_participants (owner_id);
CREATE INDEX ix_deleted_messages_owner_id ON deleted_messages (owner_id);
CREATE INDEX ix_sync_bases_owner_id ON sync_bases (owner_id);
CREATE INDEX ix_pending_extractions_owner_id ON pending_extractions (owner_id);
CREATE INDEX ix_queued_scenes_owner_id ON queued_scenes (owner_id);
COMMIT;
