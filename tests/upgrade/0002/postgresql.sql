CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.calls (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    at double precision NOT NULL,
    purpose text NOT NULL,
    model text NOT NULL,
    person_id text NOT NULL,
    input integer NOT NULL,
    cached integer,
    output integer NOT NULL,
    seconds double precision NOT NULL,
    estimated boolean NOT NULL,
    local_input integer
);
CREATE SEQUENCE public.calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.calls_id_seq OWNED BY public.calls.id;
CREATE TABLE public.checkpoints (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    parent_id bigint,
    draft boolean NOT NULL,
    upto integer NOT NULL,
    tokens integer NOT NULL,
    at double precision NOT NULL,
    focus text NOT NULL,
    summary text NOT NULL,
    appendix text NOT NULL
);
CREATE SEQUENCE public.checkpoints_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.checkpoints_id_seq OWNED BY public.checkpoints.id;
CREATE TABLE public.conversations (
    id bigint NOT NULL,
    platform text NOT NULL,
    channel text NOT NULL,
    thread text NOT NULL,
    direct boolean NOT NULL,
    model text,
    effort text,
    last_seq integer NOT NULL,
    floor integer NOT NULL,
    asked integer NOT NULL,
    checkpoint_id bigint,
    set_aside integer NOT NULL,
    revision integer NOT NULL,
    compaction_held boolean NOT NULL,
    anchor json,
    recalled_tokens integer NOT NULL,
    recalled_items integer NOT NULL,
    joined boolean NOT NULL,
    speaker_id text,
    crowded boolean NOT NULL,
    warned_of_cutting boolean NOT NULL,
    cleaned boolean NOT NULL,
    doomed integer NOT NULL,
    horizon double precision NOT NULL,
    active_at double precision
);
CREATE SEQUENCE public.conversations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.conversations_id_seq OWNED BY public.conversations.id;
CREATE TABLE public.entries (
    conversation_id bigint NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    tokens integer NOT NULL,
    at double precision NOT NULL,
    speaker text NOT NULL,
    speaker_id text NOT NULL,
    source text NOT NULL,
    name text NOT NULL,
    withdrawn boolean NOT NULL,
    calls json,
    call_id text NOT NULL,
    carried json,
    media_type text,
    excerpt text,
    text text NOT NULL,
    data bytea
);
CREATE TABLE public.inbox (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    key text NOT NULL,
    lane text NOT NULL,
    person_id text NOT NULL,
    metered boolean NOT NULL,
    received_at double precision NOT NULL,
    attempts integer NOT NULL,
    stopped boolean NOT NULL,
    task json,
    progress json,
    posted json
);
CREATE SEQUENCE public.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_id_seq OWNED BY public.inbox.id;
CREATE TABLE public.leases (
    conversation_id bigint NOT NULL,
    lane text NOT NULL,
    epoch bigint NOT NULL,
    owner text,
    expires_at double precision NOT NULL
);
CREATE TABLE public.notes (
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.offers (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    key text NOT NULL,
    message_id text,
    terms json NOT NULL,
    pressed text NOT NULL
);
CREATE SEQUENCE public.offers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.offers_id_seq OWNED BY public.offers.id;
CREATE TABLE public.roles (
    name text NOT NULL,
    owner text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE public.search_indexes (
    conversation_id bigint NOT NULL,
    key text NOT NULL,
    floor integer NOT NULL,
    upto integer NOT NULL,
    size integer NOT NULL,
    erasures integer NOT NULL
);
CREATE TABLE public.search_passages (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    seq integer NOT NULL,
    part integer NOT NULL,
    characters integer NOT NULL,
    last boolean NOT NULL,
    terms tsvector NOT NULL,
    text text
);
CREATE SEQUENCE public.search_passages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.search_passages_id_seq OWNED BY public.search_passages.id;
CREATE TABLE public.search_vectors (
    passage_id bigint NOT NULL,
    space text NOT NULL,
    conversation_id bigint NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE public.totals (
    conversation_id bigint NOT NULL,
    day text NOT NULL,
    person_id text NOT NULL,
    model text NOT NULL,
    person_name text NOT NULL,
    channel text NOT NULL,
    calls bigint NOT NULL,
    estimated_calls bigint NOT NULL,
    cache_reports bigint NOT NULL,
    input bigint NOT NULL,
    cached bigint NOT NULL,
    output bigint NOT NULL,
    seconds double precision NOT NULL,
    cost double precision NOT NULL
);
ALTER TABLE ONLY public.calls ALTER COLUMN id SET DEFAULT nextval('public.calls_id_seq'::regclass);
ALTER TABLE ONLY public.checkpoints ALTER COLUMN id SET DEFAULT nextval('public.checkpoints_id_seq'::regclass);
ALTER TABLE ONLY public.conversations ALTER COLUMN id SET DEFAULT nextval('public.conversations_id_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN id SET DEFAULT nextval('public.inbox_id_seq'::regclass);
ALTER TABLE ONLY public.offers ALTER COLUMN id SET DEFAULT nextval('public.offers_id_seq'::regclass);
ALTER TABLE ONLY public.search_passages ALTER COLUMN id SET DEFAULT nextval('public.search_passages_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0002');
INSERT INTO public.calls VALUES (2, 3, 1798353954.4254932, 'answer', 'Large', 'U0ANN', 780, 762, 2, 0.004292823000014323, false, 782);
INSERT INTO public.calls VALUES (3, 3, 1798353954.6147678, 'answer', 'Large', 'U0ANN', 898, 762, 2, 0.005201340999974491, false, 898);
INSERT INTO public.calls VALUES (4, 3, 1798353954.66925, 'answer', 'Large', 'U0ANN', 909, 898, 2, 0.004581821999977365, false, 907);
INSERT INTO public.calls VALUES (5, 3, 1798353954.7079475, 'summary', 'Large', 'U0ANN', 1027, 903, 4, 0.005218976000037401, false, 1029);
INSERT INTO public.calls VALUES (6, 3, 1798353954.8682635, 'answer', 'Large', 'U0ANN', 908, 762, 2, 0.00379940200002693, false, 908);
INSERT INTO public.calls VALUES (7, 3, 1798353954.9433312, 'answer', 'Large', 'U0ANN', 1064, 908, 2, 0.006083598000031998, false, 1062);
INSERT INTO public.calls VALUES (8, 3, 1798353954.9747255, 'summary', 'Large', 'U0ANN', 1037, 913, 4, 0.004046879000043191, false, 1039);
INSERT INTO public.calls VALUES (9, 4, 1798353955.095406, 'answer', 'Large', 'U0ANN', 772, 762, 2, 0.006261842999947476, false, 774);
INSERT INTO public.calls VALUES (10, 4, 1798353955.2740355, 'answer', 'Large', 'U0ANN', 878, 772, 2, 0.005902029000026232, false, NULL);
INSERT INTO public.calls VALUES (11, 4, 1798353955.387791, 'answer', 'Large', 'U0ANN', 910, 878, 2, 0.0030788239999992584, false, NULL);
INSERT INTO public.calls VALUES (12, 5, 1798353955.5925117, 'answer', 'Small', 'U0ANN', 260, 0, 2, 0.006872396999938246, false, 256);
INSERT INTO public.calls VALUES (13, 6, 1798353955.686535, 'answer', 'Large', 'U0ANN', 791, 762, 13, 0.003246383000032438, false, 793);
INSERT INTO public.calls VALUES (14, 6, 1798353955.7373881, 'answer', 'Large', 'U0ANN', 811, 791, 9, 0.0031306209999684143, false, 806);
INSERT INTO public.calls VALUES (15, 6, 1798353955.7474182, 'subagent', 'Large', 'U0ANN', 659, 0, 8, 0.002940459000001283, false, 660);
INSERT INTO public.calls VALUES (16, 6, 1798353955.7612853, 'subagent', 'Large', 'U0ANN', 674, 659, 5, 0.0030616479999707735, false, 673);
INSERT INTO public.calls VALUES (17, 6, 1798353955.7694194, 'answer', 'Large', 'U0ANN', 831, 811, 3, 0.00341573299999709, false, 824);
INSERT INTO public.calls VALUES (18, 7, 1798353955.8732464, 'answer', 'Small', 'U0ANN', 176, 112, 2, 0.003688326999963465, false, 172);
INSERT INTO public.calls VALUES (19, 7, 1798353955.9078946, 'answer', 'Small', 'U0ANN', 245, 176, 2, 0.0037988410000480144, false, 239);
INSERT INTO public.calls VALUES (20, 7, 1798353955.9439874, 'answer', 'Small', 'U0ANN', 314, 245, 2, 0.003801355000064177, false, 306);
INSERT INTO public.calls VALUES (21, 7, 1798353955.978591, 'answer', 'Small', 'U0ANN', 383, 314, 2, 0.004373504000000139, false, 373);
INSERT INTO public.calls VALUES (22, 7, 1798353956.0098894, 'answer', 'Small', 'U0ANN', 452, 383, 2, 0.003915854999945623, false, 440);
INSERT INTO public.calls VALUES (23, 7, 1798353956.0484972, 'answer', 'Small', 'U0ANN', 521, 452, 2, 0.004322989000002053, false, 507);
INSERT INTO public.calls VALUES (24, 7, 1798353956.0841656, 'answer', 'Small', 'U0ANN', 590, 521, 2, 0.004188648999956968, false, 574);
INSERT INTO public.calls VALUES (25, 7, 1798353956.1196754, 'answer', 'Small', 'U0ANN', 659, 590, 2, 0.005030737000083718, false, 641);
INSERT INTO public.calls VALUES (26, 7, 1798353956.1557424, 'answer', 'Small', 'U0ANN', 728, 659, 2, 0.004814857000042139, false, 708);
INSERT INTO public.calls VALUES (27, 7, 1798353956.1936953, 'answer', 'Small', 'U0ANN', 797, 728, 2, 0.004197973000032107, false, 775);
INSERT INTO public.calls VALUES (28, 7, 1798353956.2330732, 'answer', 'Small', 'U0ANN', 866, 797, 2, 0.004480361999981142, false, 842);
INSERT INTO public.calls VALUES (29, 7, 1798353956.268261, 'summary', 'Small', 'U0ANN', 918, 802, 4, 0.007094767000012325, false, 898);
INSERT INTO public.calls VALUES (30, 8, 1798353956.3821678, 'answer', 'Small', 'U0ANN', 176, 176, 2, 0.0028145830000312344, false, 172);
INSERT INTO public.calls VALUES (31, 8, 1798353956.4161475, 'answer', 'Small', 'U0ANN', 245, 245, 2, 0.004188149000015073, false, 239);
INSERT INTO public.calls VALUES (32, 8, 1798353956.4503145, 'answer', 'Small', 'U0ANN', 314, 314, 2, 0.0043519810000134385, false, 306);
INSERT INTO public.calls VALUES (33, 8, 1798353956.4826877, 'answer', 'Small', 'U0ANN', 383, 383, 2, 0.0037588520000326753, false, 373);
INSERT INTO public.calls VALUES (34, 8, 1798353956.5224297, 'answer', 'Small', 'U0ANN', 452, 452, 2, 0.0031358779999663966, false, 440);
INSERT INTO public.calls VALUES (35, 8, 1798353956.558526, 'answer', 'Small', 'U0ANN', 521, 521, 2, 0.004740748000017447, false, 507);
INSERT INTO public.calls VALUES (36, 8, 1798353956.595252, 'answer', 'Small', 'U0ANN', 590, 590, 2, 0.004394574000002649, false, 574);
INSERT INTO public.calls VALUES (37, 8, 1798353956.6318965, 'answer', 'Small', 'U0ANN', 659, 659, 2, 0.00492627200003426, false, 641);
INSERT INTO public.calls VALUES (38, 8, 1798353956.667185, 'answer', 'Small', 'U0ANN', 728, 728, 2, 0.004562543000020014, false, 708);
INSERT INTO public.calls VALUES (39, 8, 1798353956.700755, 'answer', 'Small', 'U0ANN', 797, 797, 2, 0.0045546020000983845, false, 775);
INSERT INTO public.calls VALUES (40, 8, 1798353956.7369876, 'answer', 'Small', 'U0ANN', 866, 866, 2, 0.003460410000002412, false, 842);
INSERT INTO public.calls VALUES (41, 9, 1798353956.7827666, 'answer', 'Large', 'U0ANN', 768, 762, 2, 0.005288550000045689, false, 770);
INSERT INTO public.calls VALUES (42, 9, 1798353956.8255992, 'answer', 'Large', 'U0ANN', 782, 768, 2, 0.004808057000104782, false, 782);
INSERT INTO public.calls VALUES (43, 9, 1798353956.8592327, 'answer', 'Large', 'U0ANN', 795, 782, 2, 0.004196249999949941, false, 793);
INSERT INTO public.calls VALUES (44, 11, 1798353957.1006768, 'answer', 'Large', 'U0ANN', 770, 647, 2, 0.006934911000030297, false, 772);
INSERT INTO public.calls VALUES (45, 12, 1798353957.1561348, 'answer', 'Large', 'U0ANN', 769, 762, 13, 0.00341905899995254, false, 771);
INSERT INTO public.calls VALUES (46, 13, 1798353957.186467, 'answer', 'Large', 'U0ANN', 771, 762, 2, 0.0032353560000046855, false, 773);
INSERT INTO public.calls VALUES (47, 14, 1798353957.2236938, 'answer', 'Large', 'U0ANN', 771, 771, 2, 0.0029951100000289443, false, 773);
INSERT INTO public.calls VALUES (48, 15, 1798353957.2608407, 'answer', 'Large', 'U0ANN', 771, 771, 2, 0.00333171800002674, false, 773);
INSERT INTO public.calls VALUES (49, 16, 1798353957.2936642, 'answer', 'Large', 'U0ANN', 771, 762, 2, 0.003085082999973565, false, 773);
INSERT INTO public.calls VALUES (50, 16, 1798353958.0612345, 'answer', 'Large', 'U0ANN', 771, 771, 9, 0.004151845000023968, false, 773);
INSERT INTO public.calls VALUES (51, 16, 1798353958.7972083, 'answer', 'Large', 'U0ANN', 787, 771, 4, 0.7205510649999951, false, 788);
INSERT INTO public.checkpoints VALUES (2, 3, NULL, false, 6, 26, 1798353954.7114964, 'the keys', 'First summary.', '');
INSERT INTO public.checkpoints VALUES (4, 3, 2, false, 10, 26, 1798353954.9787085, 'the keys', 'Second summary.', '');
INSERT INTO public.checkpoints VALUES (5, 7, NULL, true, 20, 26, 1798353956.2742999, '', 'Drafted summary.', '');
INSERT INTO public.conversations VALUES (2, 'slack', 'C0GENERAL', '1798353954.265581', false, NULL, NULL, 0, 0, 0, NULL, 0, 0, false, NULL, 0, 0, true, NULL, false, false, false, 0, 0, 1798353954.3107967);
INSERT INTO public.conversations VALUES (1, 'slack', 'C0GENERAL', '1798353954.114406', false, NULL, NULL, 2, 2, 1, NULL, 0, 1, false, NULL, 0, 0, true, 'U0ANN', false, false, true, 0, 1789713954.140773, NULL);
INSERT INTO public.conversations VALUES (5, 'slack', 'C0GENERAL', '1798353955.420315', false, 'Small', NULL, 3, 0, 2, NULL, 0, 1, false, '{"model": "Small", "local": 273, "certain": 262, "reported": 266, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353955.4583693);
INSERT INTO public.conversations VALUES (3, 'slack', 'C0GENERAL', '1798353954.397203', false, NULL, 'high', 12, 0, 11, 4, 0, 2, false, '{"model": "Large", "local": 1107, "certain": 1068, "reported": 1070, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353954.9630585);
INSERT INTO public.conversations VALUES (8, 'slack', 'C0GENERAL', '1798353956.329153', false, 'Small', NULL, 22, 0, 21, NULL, 0, 1, false, '{"model": "Small", "local": 895, "certain": 848, "reported": 872, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353956.7232091);
INSERT INTO public.conversations VALUES (4, 'slack', 'C0GENERAL', '1798353955.068832', false, NULL, NULL, 8, 0, 7, NULL, 0, 0, false, '{"model": "Large", "local": 1116, "certain": 1081, "reported": 910, "has_images": true}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353955.2944393);
INSERT INTO public.conversations VALUES (6, 'slack', 'C0GENERAL', '1798353955.633006', false, NULL, NULL, 8, 0, 2, NULL, 0, 0, false, '{"model": "Large", "local": 910, "certain": 831, "reported": 838, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353955.669081);
INSERT INTO public.conversations VALUES (9, 'slack', 'C0GENERAL', '1798353956.758830', false, NULL, NULL, 6, 0, 5, NULL, 0, 0, false, '{"model": "Large", "local": 826, "certain": 799, "reported": 801, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353956.9811387);
INSERT INTO public.conversations VALUES (10, 'slack', 'C0GENERAL', '1798353956.958949', false, NULL, NULL, 0, 0, 0, NULL, 0, 0, false, NULL, 0, 0, true, NULL, false, false, false, 0, 0, 1798353957.0503294);
INSERT INTO public.conversations VALUES (7, 'slack', 'C0GENERAL', '1798353955.801418', false, 'Small', NULL, 22, 0, 21, NULL, 0, 1, false, '{"model": "Small", "local": 895, "certain": 848, "reported": 872, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353956.216896);
INSERT INTO public.conversations VALUES (13, 'slack', 'C0GENERAL', '1798353957.171421', false, NULL, NULL, 2, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 798, "certain": 779, "reported": 777, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353958.7987003);
INSERT INTO public.conversations VALUES (11, 'slack', 'D0ANN', '', true, NULL, NULL, 2, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 797, "certain": 778, "reported": 776, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353957.1284442);
INSERT INTO public.conversations VALUES (14, 'slack', 'C0GENERAL', '1798353957.206349', false, NULL, NULL, 2, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 798, "certain": 779, "reported": 777, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353958.7993119);
INSERT INTO public.conversations VALUES (15, 'slack', 'C0GENERAL', '1798353957.243104', false, NULL, NULL, 2, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 798, "certain": 779, "reported": 777, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353958.799999);
INSERT INTO public.conversations VALUES (12, 'slack', 'C0GENERAL', '1798353957.138460', false, NULL, NULL, 2, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 790, "certain": 771, "reported": 769, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353957.1445005);
INSERT INTO public.conversations VALUES (16, 'slack', 'C0GENERAL', '1798353957.276509', false, NULL, NULL, 5, 0, 1, NULL, 0, 0, false, '{"model": "Large", "local": 843, "certain": 796, "reported": 795, "has_images": false}', 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353958.044323);
INSERT INTO public.conversations VALUES (17, 'slack', 'C0GENERAL', '1798353957.311502', false, NULL, NULL, 1, 0, 1, NULL, 0, 0, false, NULL, 0, 0, true, 'U0ANN', false, false, false, 0, 0, 1798353957.316751);
INSERT INTO public.entries VALUES (3, 1, 'user', 19, 1798353954.397203, 'Ann', 'U0ANN', '1798353954.397203', '', false, NULL, '', NULL, NULL, NULL, 'Marguerite keeps the spare key under the 蓝色花盆', NULL);
INSERT INTO public.entries VALUES (3, 2, 'assistant', 6, 1798353954.4254932, 'Large', '', '1798353954.397203', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (3, 3, 'pin', 13, 1798353954.4913073, 'Ann', 'U0ANN', '1798353954.482221', '', false, NULL, '', NULL, NULL, NULL, 'Use metric units', NULL);
INSERT INTO public.entries VALUES (3, 4, 'pin', 13, 1798353954.5283358, 'Ann', 'U0ANN', '1798353954.519576', '', true, NULL, '', NULL, NULL, NULL, 'Use imperial units', NULL);
INSERT INTO public.entries VALUES (3, 5, 'user', 105, 1798353954.59117, 'Ann', 'U0ANN', '1798353954.591170', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (3, 6, 'assistant', 6, 1798353954.6147678, 'Large', '', '1798353954.591170', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (3, 7, 'user', 7, 1798353954.649783, 'Ann', 'U0ANN', '1798353954.649783', '', false, NULL, '', NULL, NULL, NULL, 'Go on', NULL);
INSERT INTO public.entries VALUES (3, 8, 'assistant', 6, 1798353954.66925, 'Large', '', '1798353954.649783', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (3, 9, 'user', 105, 1798353954.846956, 'Ann', 'U0ANN', '1798353954.846956', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (3, 10, 'assistant', 6, 1798353954.8682635, 'Large', '', '1798353954.846956', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (3, 11, 'user', 7, 1798353954.905582, 'Ann', 'U0ANN', '1798353954.905582', '', false, NULL, '', NULL, NULL, NULL, 'Go on', NULL);
INSERT INTO public.entries VALUES (3, 12, 'assistant', 6, 1798353954.9433312, 'Large', '', '1798353954.905582', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (4, 1, 'user', 11, 1798353955.068832, 'Ann', 'U0ANN', '1798353955.068832', '', false, NULL, '', NULL, NULL, NULL, 'Here come some files', NULL);
INSERT INTO public.entries VALUES (4, 2, 'assistant', 6, 1798353955.095406, 'Large', '', '1798353955.068832', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (4, 3, 'image', 271, 1798353955.115242, 'Ann', 'U0ANN', '1798353955.115242', 'red.png', false, NULL, '', NULL, 'image/png', NULL, '', '\x89504e470d0a1a0a0000000d49484452000000080000000808020000004b6d29dc0000001249444154789c63fccf801d30e1101fa41200cd41010fe841e26f0000000049454e44ae426082');
INSERT INTO public.entries VALUES (4, 4, 'user', 8, 1798353955.115242, 'Ann', 'U0ANN', '1798353955.115242', '', false, NULL, '', NULL, NULL, NULL, 'A picture', NULL);
INSERT INTO public.entries VALUES (4, 5, 'assistant', 6, 1798353955.2740355, 'Large', '', '1798353955.115242', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (4, 6, 'attachment', 25, 1798353955.292538, 'Ann', 'U0ANN', '1798353955.292538', 'list.txt', false, NULL, '', NULL, NULL, NULL, 'Buy 茶 and oats', NULL);
INSERT INTO public.entries VALUES (4, 7, 'user', 7, 1798353955.292538, 'Ann', 'U0ANN', '1798353955.292538', '', false, NULL, '', NULL, NULL, NULL, 'A list', NULL);
INSERT INTO public.entries VALUES (4, 8, 'assistant', 6, 1798353955.387791, 'Large', '', '1798353955.292538', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (5, 1, 'attachment', 145, 1798353955.456621, 'Ann', 'U0ANN', '1798353955.456621', 'birds.txt', false, NULL, '', NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and 
[… 817 characters left out …]
 the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the

The heron nests in May.

and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (5, 2, 'user', 8, 1798353955.456621, 'Ann', 'U0ANN', '1798353955.456621', '', false, NULL, '', NULL, NULL, NULL, 'A long one', NULL);
INSERT INTO public.entries VALUES (5, 3, 'assistant', 6, 1798353955.5925117, 'Small', '', '1798353955.456621', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (6, 1, 'skill', 21, 1798353955.6495242, 'Ann', 'U0ANN', '1798353955.633006', 'release-notes', false, NULL, '', NULL, NULL, NULL, 'Lead with fixes.', NULL);
INSERT INTO public.entries VALUES (6, 2, 'user', 13, 1798353955.667459, 'Ann', 'U0ANN', '1798353955.667459', '', false, NULL, '', NULL, NULL, NULL, 'Add them, and have it checked', NULL);
INSERT INTO public.entries VALUES (6, 3, 'assistant', 24, 1798353955.686535, 'Large', '', '1798353955.667459', '', false, '[{"id": "call_add", "name": "test__add", "arguments": "{\"a\": 1200, \"b\": 34}"}]', '', '{"message": {"reasoning_content": "Adding needs the tool."}, "calls": {}}', NULL, NULL, '', NULL);
INSERT INTO public.entries VALUES (6, 4, 'tool', 17, 1798353955.7302608, 'test__add', '', '1798353955.667459', '', false, NULL, 'call_add', NULL, NULL, NULL, '1234', NULL);
INSERT INTO public.entries VALUES (6, 5, 'assistant', 25, 1798353955.7373881, 'Large', '', '1798353955.667459', '', false, '[{"id": "call_check", "name": "delegate", "arguments": "{\"task\": \"Check the sum\"}"}]', '', NULL, NULL, NULL, '', NULL);
INSERT INTO public.entries VALUES (6, 6, 'aside', 17, 1798353955.7556667, 'test__add', '', '1798353955.667459', '', false, NULL, 'call_add', NULL, NULL, NULL, '1234', NULL);
INSERT INTO public.entries VALUES (6, 7, 'subagent', 21, 1798353955.7639291, 'delegate', '', '1798353955.667459', '', false, NULL, 'call_check', NULL, NULL, NULL, 'The sum is right.', NULL);
INSERT INTO public.entries VALUES (6, 8, 'assistant', 7, 1798353955.7694194, 'Large', '', '1798353955.667459', '', false, NULL, '', NULL, NULL, NULL, 'It is 1234.', NULL);
INSERT INTO public.entries VALUES (7, 1, 'user', 65, 1798353955.852228, 'Ann', 'U0ANN', '1798353955.852228', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 2, 'assistant', 6, 1798353955.8732464, 'Small', '', '1798353955.852228', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 3, 'user', 65, 1798353955.889773, 'Ann', 'U0ANN', '1798353955.889773', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 4, 'assistant', 6, 1798353955.9078946, 'Small', '', '1798353955.889773', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 5, 'user', 65, 1798353955.926516, 'Ann', 'U0ANN', '1798353955.926516', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 6, 'assistant', 6, 1798353955.9439874, 'Small', '', '1798353955.926516', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 8, 'assistant', 6, 1798353955.978591, 'Small', '', '1798353955.962698', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 10, 'assistant', 6, 1798353956.0098894, 'Small', '', '1798353955.997596', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 7, 'user', 65, 1798353955.962698, 'Ann', 'U0ANN', '1798353955.962698', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 12, 'assistant', 6, 1798353956.0484972, 'Small', '', '1798353956.034758', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 15, 'user', 65, 1798353956.105434, 'Ann', 'U0ANN', '1798353956.105434', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 20, 'assistant', 6, 1798353956.1936953, 'Small', '', '1798353956.179370', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 4, 'assistant', 6, 1798353956.4161475, 'Small', '', '1798353956.402863', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 7, 'user', 65, 1798353956.470385, 'Ann', 'U0ANN', '1798353956.470385', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 12, 'assistant', 6, 1798353956.558526, 'Small', '', '1798353956.541561', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 15, 'user', 65, 1798353956.616794, 'Ann', 'U0ANN', '1798353956.616794', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 20, 'assistant', 6, 1798353956.700755, 'Small', '', '1798353956.687227', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (9, 3, 'user', 10, 1798353956.806661, 'Ann', 'U0ANN', '1798353956.806661', '', false, NULL, '', NULL, NULL, NULL, 'We meet on Monday', NULL);
INSERT INTO public.entries VALUES (13, 2, 'assistant', 6, 1798353957.186467, 'Large', '', '1798353957.171421', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (15, 1, 'user', 10, 1798353957.243104, 'Ann', 'U0ANN', '1798353957.243104', '', false, NULL, '', NULL, NULL, NULL, 'Otters hold hands', NULL);
INSERT INTO public.entries VALUES (16, 4, 'tool', 17, 1798353958.0716798, 'test__add', '', '1798353957.276509', '', false, NULL, 'call_4', NULL, NULL, NULL, '5', NULL);
INSERT INTO public.entries VALUES (16, 5, 'assistant', 8, 1798353958.7972083, 'Large', '', '1798353957.276509', '', false, NULL, '', NULL, NULL, NULL, 'The sum is five.', NULL);
INSERT INTO public.entries VALUES (7, 9, 'user', 65, 1798353955.997596, 'Ann', 'U0ANN', '1798353955.997596', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 14, 'assistant', 6, 1798353956.0841656, 'Small', '', '1798353956.069218', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 17, 'user', 65, 1798353956.140423, 'Ann', 'U0ANN', '1798353956.140423', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 22, 'assistant', 6, 1798353956.2330732, 'Small', '', '1798353956.215498', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 3, 'user', 65, 1798353956.402863, 'Ann', 'U0ANN', '1798353956.402863', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 8, 'assistant', 6, 1798353956.4826877, 'Small', '', '1798353956.470385', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 11, 'user', 65, 1798353956.541561, 'Ann', 'U0ANN', '1798353956.541561', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 16, 'assistant', 6, 1798353956.6318965, 'Small', '', '1798353956.616794', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 19, 'user', 65, 1798353956.687227, 'Ann', 'U0ANN', '1798353956.687227', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (9, 4, 'assistant', 6, 1798353956.8255992, 'Large', '', '1798353956.806661', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (14, 2, 'assistant', 6, 1798353957.2236938, 'Large', '', '1798353957.206349', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (16, 1, 'user', 10, 1798353957.276509, 'Ann', 'U0ANN', '1798353957.276509', '', false, NULL, '', NULL, NULL, NULL, 'What is 2 and 3?', NULL);
INSERT INTO public.entries VALUES (7, 11, 'user', 65, 1798353956.034758, 'Ann', 'U0ANN', '1798353956.034758', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 16, 'assistant', 6, 1798353956.1196754, 'Small', '', '1798353956.105434', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 19, 'user', 65, 1798353956.17937, 'Ann', 'U0ANN', '1798353956.179370', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 1, 'user', 65, 1798353956.367598, 'Ann', 'U0ANN', '1798353956.367598', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 6, 'assistant', 6, 1798353956.4503145, 'Small', '', '1798353956.436778', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 9, 'user', 65, 1798353956.506838, 'Ann', 'U0ANN', '1798353956.506838', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 14, 'assistant', 6, 1798353956.595252, 'Small', '', '1798353956.578812', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 17, 'user', 65, 1798353956.652559, 'Ann', 'U0ANN', '1798353956.652559', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 22, 'assistant', 6, 1798353956.7369876, 'Small', '', '1798353956.721894', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (9, 2, 'assistant', 6, 1798353956.7827666, 'Large', '', '1798353956.758830', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (9, 5, 'user', 9, 1798353956.841989, 'Ann', 'U0ANN', '1798353956.841989', '', false, NULL, '', NULL, NULL, NULL, 'My PIN is 8642', NULL);
INSERT INTO public.entries VALUES (11, 2, 'assistant', 6, 1798353957.1006768, 'Large', '', '1798353957.055597', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (12, 2, 'assistant', 29, 1798353957.1561348, 'Large', '', '1798353957.138460', '', false, '[{"id": "call_3", "name": "test__note", "arguments": "{\"text\": \"approved late\"}"}]', '', NULL, NULL, NULL, 'I will note it.', NULL);
INSERT INTO public.entries VALUES (14, 1, 'user', 10, 1798353957.206349, 'Ann', 'U0ANN', '1798353957.206349', '', false, NULL, '', NULL, NULL, NULL, 'Otters hold hands', NULL);
INSERT INTO public.entries VALUES (17, 1, 'user', 9, 1798353957.311502, 'Ann', 'U0ANN', '1798353957.311502', '', false, NULL, '', NULL, NULL, NULL, 'Tell a story', NULL);
INSERT INTO public.entries VALUES (16, 2, 'assistant', 6, 1798353957.2936642, 'Large', '', '1798353957.276509', '', true, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 13, 'user', 65, 1798353956.069218, 'Ann', 'U0ANN', '1798353956.069218', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (7, 18, 'assistant', 6, 1798353956.1557424, 'Small', '', '1798353956.140423', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (7, 21, 'user', 65, 1798353956.215498, 'Ann', 'U0ANN', '1798353956.215498', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 2, 'assistant', 6, 1798353956.3821678, 'Small', '', '1798353956.367598', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 5, 'user', 65, 1798353956.436778, 'Ann', 'U0ANN', '1798353956.436778', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 10, 'assistant', 6, 1798353956.5224297, 'Small', '', '1798353956.506838', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 13, 'user', 65, 1798353956.578812, 'Ann', 'U0ANN', '1798353956.578812', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (8, 18, 'assistant', 6, 1798353956.667185, 'Small', '', '1798353956.652559', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (8, 21, 'user', 65, 1798353956.721894, 'Ann', 'U0ANN', '1798353956.721894', '', false, NULL, '', NULL, NULL, NULL, 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the', NULL);
INSERT INTO public.entries VALUES (9, 1, 'user', 7, 1798353956.75883, 'Ann', 'U0ANN', '1798353956.758830', '', false, NULL, '', NULL, NULL, NULL, 'Hello', NULL);
INSERT INTO public.entries VALUES (9, 6, 'assistant', 6, 1798353956.8592327, 'Large', '', '1798353956.841989', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (11, 1, 'user', 9, 1798353957.055597, 'Ann', 'U0ANN', '1798353957.055597', '', false, NULL, '', NULL, NULL, NULL, 'Just between us', NULL);
INSERT INTO public.entries VALUES (12, 1, 'user', 8, 1798353957.13846, 'Ann', 'U0ANN', '1798353957.138460', '', false, NULL, '', NULL, NULL, NULL, 'Take a note', NULL);
INSERT INTO public.entries VALUES (13, 1, 'user', 10, 1798353957.171421, 'Ann', 'U0ANN', '1798353957.171421', '', false, NULL, '', NULL, NULL, NULL, 'Otters hold hands', NULL);
INSERT INTO public.entries VALUES (15, 2, 'assistant', 6, 1798353957.2608407, 'Large', '', '1798353957.243104', '', false, NULL, '', NULL, NULL, NULL, 'Noted.', NULL);
INSERT INTO public.entries VALUES (16, 3, 'assistant', 26, 1798353958.0612345, 'Large', '', '1798353957.276509', '', false, '[{"id": "call_4", "name": "test__add", "arguments": "{\"a\": 2, \"b\": 3}"}]', '', NULL, NULL, NULL, 'Let me add.', NULL);
INSERT INTO public.inbox VALUES (11, 3, 'slack C0GENERAL 1798353954.554215', 'turn', 'U0ANN', false, 1798353954.554215, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (8, 3, 'slack C0GENERAL 1798353954.446313', 'quick', 'U0ANN', false, 1798353954.446313, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (5, 2, 'slack C0GENERAL click:1798353954.304740:U0ANN', 'chore', 'U0ANN', false, 1798353954.3116658, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (3, 2, 'slack C0GENERAL 1798353954.265581', 'chore', 'U0ANN', false, 1798353954.265581, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (20, 4, 'slack C0GENERAL 1798353955.068832', 'turn', 'U0ANN', true, 1798353955.068832, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (9, 3, 'slack C0GENERAL 1798353954.482221', 'turn', 'U0ANN', false, 1798353954.482221, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (6, 3, 'slack C0GENERAL 1798353954.397203', 'turn', 'U0ANN', true, 1798353954.397203, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (16, 3, 'slack C0GENERAL 1798353954.846956', 'turn', 'U0ANN', true, 1798353954.846956, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (13, 3, 'slack C0GENERAL 1798353954.649783', 'turn', 'U0ANN', true, 1798353954.649783, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (10, 3, 'slack C0GENERAL 1798353954.519576', 'turn', 'U0ANN', false, 1798353954.519576, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (26, 5, 'slack C0GENERAL 1798353955.456621', 'turn', 'U0ANN', true, 1798353955.456621, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (15, 3, 'index checkpoint 3 1', 'index', '', false, 1798353954.7300332, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (24, 5, 'slack C0GENERAL 1798353955.420315', 'quick', 'U0ANN', false, 1798353955.420315, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (17, 3, 'slack C0GENERAL 1798353954.905582', 'turn', 'U0ANN', true, 1798353954.905582, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (19, 3, 'index checkpoint 3 2', 'index', '', false, 1798353954.985009, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (23, 4, 'slack C0GENERAL 1798353955.292538', 'turn', 'U0ANN', true, 1798353955.292538, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (35, 7, 'slack C0GENERAL 1798353955.926516', 'turn', 'U0ANN', true, 1798353955.926516, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (27, 5, 'index entry 5 2', 'index', '', false, 1798353955.5570993, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (43, 7, 'slack C0GENERAL 1798353956.215498', 'turn', 'U0ANN', true, 1798353956.215498, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (28, 6, 'slack C0GENERAL 1798353955.633006', 'turn', 'U0ANN', false, 1798353955.633006, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (33, 7, 'slack C0GENERAL 1798353955.852228', 'turn', 'U0ANN', true, 1798353955.852228, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (37, 7, 'slack C0GENERAL 1798353955.997596', 'turn', 'U0ANN', true, 1798353955.997596, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (39, 7, 'slack C0GENERAL 1798353956.069218', 'turn', 'U0ANN', true, 1798353956.069218, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (50, 8, 'slack C0GENERAL 1798353956.436778', 'turn', 'U0ANN', true, 1798353956.436778, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (41, 7, 'slack C0GENERAL 1798353956.140423', 'turn', 'U0ANN', true, 1798353956.140423, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (71, 9, 'slack C0GENERAL 1798353956.958856', 'turn', 'U0BOB', true, 1798353956.958856, 0, false, '{"id": "1798353956.958856", "place": {"platform": "slack", "channel": "C0GENERAL", "thread": "1798353956.758830", "direct": false}, "sender": {"id": "U0BOB", "name": "Bob", "admin": false, "organisation": "T0HOME"}, "text": "When do we meet?", "sent_at": 1798353956.958856, "mentioned": true, "files": [], "kind": "message"}', NULL, NULL);
INSERT INTO public.inbox VALUES (46, 8, 'slack C0GENERAL 1798353956.329153', 'quick', 'U0ANN', false, 1798353956.329153, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (55, 8, 'slack C0GENERAL 1798353956.616794', 'turn', 'U0ANN', true, 1798353956.616794, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (80, 13, 'slack C0GENERAL 1798353957.171421', 'turn', 'U0ANN', true, 1798353957.171421, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (82, 14, 'slack C0GENERAL 1798353957.206349', 'turn', 'U0ANN', true, 1798353957.206349, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (12, 3, 'slack C0GENERAL 1798353954.591170', 'turn', 'U0ANN', true, 1798353954.59117, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (22, 4, 'slack C0GENERAL 1798353955.115242', 'turn', 'U0ANN', true, 1798353955.115242, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (18, 3, 'slack C0GENERAL 1798353954.962082', 'turn', 'U0ANN', true, 1798353954.962082, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (14, 3, 'slack C0GENERAL 1798353954.686361', 'turn', 'U0ANN', true, 1798353954.686361, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (76, 11, 'slack D0ANN 1798353957.055597', 'turn', 'U0ANN', true, 1798353957.055597, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (57, 8, 'slack C0GENERAL 1798353956.687227', 'turn', 'U0ANN', true, 1798353956.687227, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (34, 7, 'slack C0GENERAL 1798353955.889773', 'turn', 'U0ANN', true, 1798353955.889773, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (38, 7, 'slack C0GENERAL 1798353956.034758', 'turn', 'U0ANN', true, 1798353956.034758, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (53, 8, 'slack C0GENERAL 1798353956.541561', 'turn', 'U0ANN', true, 1798353956.541561, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (49, 8, 'slack C0GENERAL 1798353956.402863', 'turn', 'U0ANN', true, 1798353956.402863, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (58, 8, 'slack C0GENERAL 1798353956.721894', 'turn', 'U0ANN', true, 1798353956.721894, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (65, 9, 'slack C0GENERAL change:1798353956.882699', 'turn', '', false, 1798353956.8893225, 0, false, '{"id": "change:1798353956.882699", "platform": "slack", "channel": "C0GENERAL", "message_id": "1798353956.806661", "sender_id": "U0ANN", "text": "We meet on Friday", "kind": "change"}', NULL, NULL);
INSERT INTO public.inbox VALUES (67, 9, 'slack C0GENERAL 1798353956.904606', 'turn', 'U0ANN', false, 1798353956.904606, 0, false, '{"name": "pin", "argument": "Bring the slides", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353956.904606", "kind": "command"}', NULL, NULL);
INSERT INTO public.inbox VALUES (69, 9, 'slack C0GENERAL 1798353956.926310', 'chore', 'U0ANN', false, 1798353956.92631, 0, false, '{"name": "recall", "argument": "Hello", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353956.926310", "kind": "command"}', NULL, NULL);
INSERT INTO public.inbox VALUES (90, 16, 'slack C0GENERAL 1798353958.043077', 'turn', 'U0ANN', true, 1798353958.043077, 1, false, '{"name": "retry", "argument": "", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353958.043077", "kind": "command"}', '{"marks": {"model": "Large", "asked": 1, "question": "What is 2 and 3?", "source": "1798353957.276509", "replaces": [2], "steps": 2, "last_calls": 3, "lead": "Let me add.", "calls": {"3 0": ["\u2713", "test__add", "{\"a\": 2, \"b\": 3}"]}, "begun": ["3 0"], "approvals": {}, "parts_done": 0}, "staged": {"main": {"title": "", "text": "", "markdown": "Let me add.", "rows": [{"label": "\u2713 test__add", "value": "{\"a\": 2, \"b\": 3}", "link": ""}], "note": "", "footer": "", "buttons": []}, "answer": {"title": "", "text": "", "markdown": "The sum is five.", "rows": [], "note": "", "footer": "Large \u00b7 \u21912.3k \u219315 \u00b7 98.9% cached \u00b7 21 tok/s \u00b7 ctx 0.6%", "buttons": []}}, "concluded": true}', '{"answer": ["1798353958.784667"]}');
INSERT INTO public.inbox VALUES (72, 10, 'slack C0GENERAL 1798353956.958949', 'quick', 'U0ANN', false, 1798353956.958949, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (92, 14, 'slack C0GENERAL 1798353958.794466', 'chore', 'U0ANN', false, 1798353958.794466, 1, false, '{"name": "recall", "argument": "otters", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353958.794466", "kind": "command"}', '{"marks": {"model": null, "asked": 0, "question": "", "source": "", "replaces": [], "steps": 0, "last_calls": 0, "lead": "", "calls": {}, "begun": [], "approvals": {}, "parts_done": 0}, "staged": {"main": {"title": "Found for \u201cotters\u201d", "text": "", "markdown": "", "rows": [{"label": "Ann \u00b7 2026-12-27", "value": "Otters hold hands", "link": "http://server.invalid/archives/C0GENERAL/p1798353957206349?thread_ts=1798353957.206349&cid=C0GENERAL"}], "note": "", "footer": "", "buttons": []}}, "concluded": true}', NULL);
INSERT INTO public.inbox VALUES (86, 16, 'slack C0GENERAL 1798353957.276509', 'turn', 'U0ANN', true, 1798353957.276509, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (30, 6, 'slack C0GENERAL 1798353955.667459', 'turn', 'U0ANN', true, 1798353955.667459, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (40, 7, 'slack C0GENERAL 1798353956.105434', 'turn', 'U0ANN', true, 1798353956.105434, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (36, 7, 'slack C0GENERAL 1798353955.962698', 'turn', 'U0ANN', true, 1798353955.962698, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (31, 7, 'slack C0GENERAL 1798353955.801418', 'quick', 'U0ANN', false, 1798353955.801418, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (48, 8, 'slack C0GENERAL 1798353956.367598', 'turn', 'U0ANN', true, 1798353956.367598, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (52, 8, 'slack C0GENERAL 1798353956.506838', 'turn', 'U0ANN', true, 1798353956.506838, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (44, 7, 'draft 7 1 9', 'draft', 'U0ANN', false, 1798353956.2416155, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (45, 7, 'index draft 7 1 9', 'index', '', false, 1798353956.2421956, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (56, 8, 'slack C0GENERAL 1798353956.652559', 'turn', 'U0ANN', true, 1798353956.652559, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (64, 9, 'slack C0GENERAL 1798353956.841989', 'turn', 'U0ANN', true, 1798353956.841989, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (61, 9, 'slack C0GENERAL 1798353956.758830', 'turn', 'U0ANN', true, 1798353956.75883, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (59, 8, 'draft 8 1 9', 'draft', 'U0ANN', false, 1798353956.7426295, 0, false, '{"revision": 1, "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "kind": "draft"}', NULL, NULL);
INSERT INTO public.inbox VALUES (51, 8, 'slack C0GENERAL 1798353956.470385', 'turn', 'U0ANN', true, 1798353956.470385, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (42, 7, 'slack C0GENERAL 1798353956.179370', 'turn', 'U0ANN', true, 1798353956.17937, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (60, 8, 'index draft 8 1 9', 'index', '', false, 1798353956.7430372, 0, false, '{"kind": "index"}', NULL, NULL);
INSERT INTO public.inbox VALUES (54, 8, 'slack C0GENERAL 1798353956.578812', 'turn', 'U0ANN', true, 1798353956.578812, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (88, 17, 'slack C0GENERAL 1798353957.311502', 'turn', 'U0ANN', true, 1798353957.311502, 1, false, '{"id": "1798353957.311502", "place": {"platform": "slack", "channel": "C0GENERAL", "thread": "1798353957.311502", "direct": false}, "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "text": "Tell a story", "sent_at": 1798353957.311502, "mentioned": true, "files": [], "kind": "message"}', '{"marks": {"model": "Large", "asked": 1, "question": "Tell a story", "source": "1798353957.311502", "replaces": [], "steps": 0, "last_calls": 0, "lead": "", "calls": {}, "begun": [], "approvals": {}, "parts_done": 0}, "staged": {}, "concluded": false}', '{"main": ["1798353958.032018"]}');
INSERT INTO public.inbox VALUES (63, 9, 'slack C0GENERAL 1798353956.806661', 'turn', 'U0ANN', true, 1798353956.806661, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (66, 9, 'slack C0GENERAL change:1798353956.882761', 'turn', '', false, 1798353956.89608, 0, false, '{"id": "change:1798353956.882761", "platform": "slack", "channel": "C0GENERAL", "message_id": "1798353956.841989", "sender_id": "U0ANN", "text": null, "kind": "change"}', NULL, NULL);
INSERT INTO public.inbox VALUES (68, 9, 'slack C0GENERAL 1798353956.915061', 'quick', 'U0ANN', false, 1798353956.915061, 0, false, '{"name": "usage", "argument": "", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353956.915061", "kind": "command"}', NULL, NULL);
INSERT INTO public.inbox VALUES (70, 9, 'slack C0GENERAL 1798353956.947963', 'quick', 'U0ANN', false, 1798353956.947963, 0, false, '{"text": "That message has 1,001 characters, and the limit is 1,000. Split it, or attach it as a file.", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "kind": "notice"}', NULL, NULL);
INSERT INTO public.inbox VALUES (75, 10, 'slack C0GENERAL click:1798353957.039114:U0ANN', 'quick', 'U0ANN', false, 1798353957.0537655, 0, false, '{"offer": "slack C0GENERAL 1798353956.958949 main", "icon": "1\ufe0f\u20e3", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "kind": "choice"}', NULL, NULL);
INSERT INTO public.inbox VALUES (77, 11, 'slack D0ANN 1798353957.127198', 'turn', 'U0ANN', true, 1798353957.127198, 0, false, '{"id": "1798353957.127198", "place": {"platform": "slack", "channel": "D0ANN", "thread": "", "direct": true}, "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "text": "Read this", "sent_at": 1798353957.127198, "mentioned": false, "files": [{"name": "late.txt", "media_type": "text/plain", "size": 24, "source": "http://server.invalid/files/F124"}], "kind": "message"}', NULL, NULL);
INSERT INTO public.inbox VALUES (93, 15, 'slack C0GENERAL 1798353958.794485', 'quick', 'U0ANN', false, 1798353958.794485, 1, false, '{"name": "model", "argument": "", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353958.794485", "kind": "command"}', '{"marks": {"model": null, "asked": 0, "question": "", "source": "", "replaces": [], "steps": 0, "last_calls": 0, "lead": "", "calls": {}, "begun": [], "approvals": {}, "parts_done": 0}, "staged": {"main": {"title": "Models", "text": "", "markdown": "", "rows": [{"label": "Large", "value": "128,000 tokens \u00b7 1% full \u00b7 \u2713 current", "link": ""}, {"label": "Small", "value": "2,048 tokens \u00b7 7% full", "link": ""}], "note": "", "footer": "", "buttons": [{"icon": "1\ufe0f\u20e3", "label": "Small", "command": "model Small", "style": "plain"}]}}, "concluded": true}', NULL);
INSERT INTO public.inbox VALUES (78, 12, 'slack C0GENERAL 1798353957.138460', 'turn', 'U0ANN', true, 1798353957.13846, 1, false, '{"id": "1798353957.138460", "place": {"platform": "slack", "channel": "C0GENERAL", "thread": "1798353957.138460", "direct": false}, "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "text": "Take a note", "sent_at": 1798353957.13846, "mentioned": true, "files": [], "kind": "message"}', '{"marks": {"model": "Large", "asked": 1, "question": "Take a note", "source": "1798353957.138460", "replaces": [], "steps": 1, "last_calls": 2, "lead": "I will note it.", "calls": {"2 0": ["\u23f3", "test__note", "{\"text\": \"approved late\"}"]}, "begun": [], "approvals": {"approval 2 0": [4951953957.1622925, "Run test__note?"]}, "parts_done": 0}, "staged": {"approval 2 0": {"title": "Run test__note?", "text": "{\n  \"text\": \"approved late\"\n}", "markdown": "", "rows": [], "note": "Ann or an admin can answer, within 5.256e+07 min.", "footer": "", "buttons": [{"icon": "\u2705", "label": "Approve", "command": "approve", "style": "primary"}, {"icon": "\u274c", "label": "Refuse", "command": "deny", "style": "danger"}]}}, "concluded": false}', '{"approval 2 0": ["1798353957.165291"]}');
INSERT INTO public.inbox VALUES (84, 15, 'slack C0GENERAL 1798353957.243104', 'turn', 'U0ANN', true, 1798353957.243104, 1, false, NULL, NULL, NULL);
INSERT INTO public.inbox VALUES (91, 13, 'slack C0GENERAL 1798353958.794417', 'chore', 'U0ANN', false, 1798353958.794417, 1, false, '{"name": "export", "argument": "", "sender": {"id": "U0ANN", "name": "Ann", "admin": true, "organisation": "T0HOME"}, "source": "1798353958.794417", "kind": "command"}', '{"marks": {"model": null, "asked": 0, "question": "", "source": "", "replaces": [], "steps": 0, "last_calls": 0, "lead": "", "calls": {}, "begun": [], "approvals": {}, "parts_done": 1}, "staged": {"main": {"title": "", "text": "Exported the whole conversation.", "markdown": "", "rows": [], "note": "", "footer": "", "buttons": []}}, "concluded": true}', NULL);
INSERT INTO public.leases VALUES (2, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (2, 'chore', 4, NULL, 0);
INSERT INTO public.leases VALUES (3, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (3, 'turn', 20, NULL, 0);
INSERT INTO public.leases VALUES (3, 'index', 4, NULL, 0);
INSERT INTO public.leases VALUES (4, 'turn', 6, NULL, 0);
INSERT INTO public.leases VALUES (5, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (5, 'index', 2, NULL, 0);
INSERT INTO public.leases VALUES (5, 'turn', 2, NULL, 0);
INSERT INTO public.leases VALUES (6, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (6, 'turn', 4, NULL, 0);
INSERT INTO public.leases VALUES (7, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (7, 'turn', 22, NULL, 0);
INSERT INTO public.leases VALUES (7, 'draft', 2, NULL, 0);
INSERT INTO public.leases VALUES (7, 'index', 2, NULL, 0);
INSERT INTO public.leases VALUES (8, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (8, 'draft', 1, NULL, 0);
INSERT INTO public.leases VALUES (8, 'index', 1, NULL, 0);
INSERT INTO public.leases VALUES (8, 'turn', 22, NULL, 0);
INSERT INTO public.leases VALUES (9, 'turn', 6, NULL, 0);
INSERT INTO public.leases VALUES (9, 'quick', 1, NULL, 0);
INSERT INTO public.leases VALUES (9, 'chore', 1, NULL, 0);
INSERT INTO public.leases VALUES (9, 'draft', 1, NULL, 0);
INSERT INTO public.leases VALUES (9, 'index', 1, NULL, 0);
INSERT INTO public.leases VALUES (10, 'quick', 2, NULL, 0);
INSERT INTO public.leases VALUES (11, 'turn', 2, NULL, 0);
INSERT INTO public.leases VALUES (12, 'turn', 1, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.leases VALUES (13, 'turn', 2, NULL, 0);
INSERT INTO public.leases VALUES (14, 'turn', 2, NULL, 0);
INSERT INTO public.leases VALUES (15, 'turn', 2, NULL, 0);
INSERT INTO public.leases VALUES (17, 'turn', 1, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.leases VALUES (16, 'turn', 3, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.leases VALUES (13, 'chore', 1, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.leases VALUES (14, 'chore', 1, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.leases VALUES (15, 'quick', 1, 'vm 9879 30ec6b5e', 0);
INSERT INTO public.notes VALUES ('probe', '1798353954');
INSERT INTO public.notes VALUES ('slack.heard_until', '1798353954.085481');
INSERT INTO public.offers VALUES (1, 2, 'slack C0GENERAL 1798353954.265581 question', '1798353954.289377', '{"buttons": [{"icon": "\u2705", "label": "Delete", "command": "clean 1790577954.2787366", "style": "danger"}, {"icon": "\u274c", "label": "Cancel", "command": "cancel", "style": "plain"}], "state": {"revision": 0, "asked": 0, "checkpoint_id": null}, "only_for": "U0ANN"}', '✅');
INSERT INTO public.offers VALUES (2, 3, 'slack C0GENERAL 1798353954.686361 compaction 0', '1798353954.734935', '{"buttons": [{"icon": "\ud83d\udcc4", "label": "View summary", "command": "summary", "style": "plain"}, {"icon": "\u23ea", "label": "Restore", "command": "restore", "style": "plain"}], "state": {"revision": 1, "asked": 7, "checkpoint_id": 2}, "only_for": null}', '');
INSERT INTO public.offers VALUES (3, 3, 'slack C0GENERAL 1798353954.962082 compaction 6', '1798353954.989618', '{"buttons": [{"icon": "\ud83d\udcc4", "label": "View summary", "command": "summary", "style": "plain"}, {"icon": "\u23ea", "label": "Restore", "command": "restore", "style": "plain"}], "state": {"revision": 2, "asked": 11, "checkpoint_id": 4}, "only_for": null}', '');
INSERT INTO public.offers VALUES (4, 10, 'slack C0GENERAL 1798353956.958949 main', '1798353957.009124', '{"buttons": [{"icon": "1\ufe0f\u20e3", "label": "Small", "command": "model Small", "style": "plain"}], "state": {"revision": 0, "asked": 0, "checkpoint_id": null}, "only_for": null}', '');
INSERT INTO public.offers VALUES (5, 12, 'slack C0GENERAL 1798353957.138460 approval 2 0', '1798353957.165291', '{"buttons": [{"icon": "\u2705", "label": "Approve", "command": "approve", "style": "primary"}, {"icon": "\u274c", "label": "Refuse", "command": "deny", "style": "danger"}], "state": {"revision": 0, "asked": 1, "checkpoint_id": null}, "only_for": "U0ANN"}', '');
INSERT INTO public.offers VALUES (6, 15, 'slack C0GENERAL 1798353958.794485 main', NULL, '{"buttons": [{"icon": "1\ufe0f\u20e3", "label": "Small", "command": "model Small", "style": "plain"}], "state": {"revision": 0, "asked": 1, "checkpoint_id": null}, "only_for": null}', '');
INSERT INTO public.roles VALUES ('slack vm 9879 30ec6b5e', 'vm 9879 30ec6b5e', 0);
INSERT INTO public.search_indexes VALUES (3, 'ba58de0f11b5f343c6554291863b92a1', 0, 12, 10, 0);
INSERT INTO public.search_indexes VALUES (5, '929ce0abba41ad7db6d010fd79483c05', 0, 2, 3, 0);
INSERT INTO public.search_indexes VALUES (7, '49eab8c7c61638b120182d66c5ae634a', 0, 22, 22, 0);
INSERT INTO public.search_indexes VALUES (14, '4bbe521d7174c1159594726db0d33963', 0, 2, 2, 0);
INSERT INTO public.search_passages VALUES (1, 3, 1, 0, 0, true, '''3x0ea92ba57fx0'' ''3x1f16b43820x0'' ''3x345e11f674x0'' ''3x593d2356aex0'' ''3x5980d9ff6bx0'' ''3x5e70cbb811x0'' ''3x7ac734bd41x0'' ''3x7e3bb495a2x0'' ''3x997e2376afx0'' ''3xba6df95a9ex0'' ''3xbeac6e25ffx0'' ''3xbfc9cbe9b5x0'' ''3xd5a98d1c19x0'' ''3xf8406a2648x0''', NULL);
INSERT INTO public.search_passages VALUES (2, 3, 2, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7940bbb180x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (3, 3, 5, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7ac734bd41x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (4, 3, 6, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7940bbb180x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (5, 3, 7, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7ac734bd41x0'' ''3xab18a886b7x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (6, 3, 8, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7940bbb180x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (7, 3, 9, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7ac734bd41x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (8, 3, 10, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7940bbb180x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (9, 3, 11, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7ac734bd41x0'' ''3xab18a886b7x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (10, 3, 12, 0, 0, true, '''3x5980d9ff6bx0'' ''3x7940bbb180x0'' ''3xba6df95a9ex0''', NULL);
INSERT INTO public.search_passages VALUES (11, 5, 1, 0, 0, false, '''5x06729e1ebdx0'' ''5x17280e49ccx0'' ''5x4cee84c699x0'' ''5x6fb482dfc4x0'' ''5xadd6e6f08cx0'' ''5xb9fffc45d1x0'' ''5xdc456b6218x0'' ''5xedb989a7a5x0'' ''5xf91a8064aax0''', 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the

The heron nests in May.

');
INSERT INTO public.search_passages VALUES (12, 5, 1, 1, 626, true, '''5x06729e1ebdx0'' ''5x4cee84c699x0'' ''5x6fb482dfc4x0'' ''5xadd6e6f08cx0'' ''5xedb989a7a5x0'' ''5xf91a8064aax0''', 'and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the and the');
INSERT INTO public.search_passages VALUES (13, 5, 2, 0, 0, true, '''5x06729e1ebdx0'' ''5x4cee84c699x0'' ''5x6f81c3bae8x0'' ''5xadd6e6f08cx0'' ''5xe75951885cx0''', NULL);
INSERT INTO public.search_passages VALUES (14, 7, 1, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (15, 7, 2, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (16, 7, 3, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (17, 7, 4, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (18, 7, 5, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (19, 7, 6, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (20, 7, 7, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (21, 7, 8, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (22, 7, 9, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (23, 7, 10, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (24, 7, 11, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (25, 7, 12, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (26, 7, 13, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (27, 7, 14, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (28, 7, 15, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (29, 7, 16, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (30, 7, 17, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (31, 7, 18, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (32, 7, 19, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (33, 7, 20, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (34, 7, 21, 0, 0, true, '''7x94942b009fx0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (35, 7, 22, 0, 0, true, '''7x3fa2110b0ex0'' ''7x9704ba0f27x0'' ''7xd24c8afa77x0''', NULL);
INSERT INTO public.search_passages VALUES (36, 14, 1, 0, 0, true, '''ex3b6d67c272x0'' ''ex5ad55385cfx0'' ''ex6f51c8095fx0'' ''ex899519efe1x0'' ''exb73c4688dfx0'' ''exf9597705f4x0''', NULL);
INSERT INTO public.search_passages VALUES (37, 14, 2, 0, 0, true, '''ex899519efe1x0'' ''exb73c4688dfx0'' ''exf888e6d5f0x0''', NULL);
INSERT INTO public.search_vectors VALUES (1, 'embedder 64', 3, '\x3b6aa23b00000000004000000000004000000000000000000000000000000000400000000000000000007f00004040000000000000000000000000000000000040000000');
INSERT INTO public.search_vectors VALUES (2, 'embedder 64', 3, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (3, 'embedder 64', 3, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (4, 'embedder 64', 3, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (5, 'embedder 64', 3, '\xd771b63b00000000000000007f000000000000000000000000007f0000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (6, 'embedder 64', 3, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (7, 'embedder 64', 3, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (8, 'embedder 64', 3, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (9, 'embedder 64', 3, '\xd771b63b00000000000000007f000000000000000000000000007f0000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (10, 'embedder 64', 3, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (11, 'embedder 64', 5, '\x2fd7b73b00000000000000000000000000000200000000000000000000000000000000020000000000007f0000020000007d000000000000000000000000000000020000');
INSERT INTO public.search_vectors VALUES (12, 'embedder 64', 5, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (13, 'embedder 64', 5, '\x28f7943b0000007f0000000000000000000000000000000000000000000000000000000000000000000000007f00000000000000007f0000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (14, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (15, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (16, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (17, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (18, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (19, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (20, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (21, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (22, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (23, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (24, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (25, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (26, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (27, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (28, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (29, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (30, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (31, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (32, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (33, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (34, 'embedder 64', 7, '\xd771b63b00000000000000000000000000000000000000000000000000000000000000000000000000007f0000000000007f000000000000000000000000000000000000');
INSERT INTO public.search_vectors VALUES (35, 'embedder 64', 7, '\x0402013c00000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.totals VALUES (1, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 1, 0, 1, 774, 0, 2, 0.012925484999982473, 0.001564);
INSERT INTO public.totals VALUES (3, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 7, 0, 7, 6623, 5908, 18, 0.0332248410001057, 0.007482000000000001);
INSERT INTO public.totals VALUES (4, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 3, 0, 3, 2560, 2412, 6, 0.015242695999972966, 0.002756);
INSERT INTO public.totals VALUES (5, '2026-12-27', 'U0ANN', 'Small', 'Ann', 'C0GENERAL', 1, 0, 1, 260, 0, 2, 0.006872396999938246, 0.000536);
INSERT INTO public.totals VALUES (6, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 5, 0, 5, 3766, 3023, 38, 0.01579484399997, 0.0048130000000000004);
INSERT INTO public.totals VALUES (7, '2026-12-27', 'U0ANN', 'Small', 'Ann', 'C0GENERAL', 12, 0, 12, 6649, 5779, 26, 0.05370821600013187, 0.007727);
INSERT INTO public.totals VALUES (8, '2026-12-27', 'U0ANN', 'Small', 'Ann', 'C0GENERAL', 11, 0, 11, 5731, 5731, 22, 0.044888592000233984, 0.005907000000000001);
INSERT INTO public.totals VALUES (9, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 3, 0, 3, 2345, 2312, 6, 0.014292857000100412, 0.002426);
INSERT INTO public.totals VALUES (11, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'D0ANN', 1, 0, 1, 770, 647, 2, 0.006934911000030297, 0.000909);
INSERT INTO public.totals VALUES (12, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 1, 0, 1, 769, 762, 13, 0.00341905899995254, 0.00088);
INSERT INTO public.totals VALUES (13, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 1, 0, 1, 771, 762, 2, 0.0032353560000046855, 0.000796);
INSERT INTO public.totals VALUES (14, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 1, 0, 1, 771, 771, 2, 0.0029951100000289443, 0.000787);
INSERT INTO public.totals VALUES (15, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 1, 0, 1, 771, 771, 2, 0.00333171800002674, 0.000787);
INSERT INTO public.totals VALUES (16, '2026-12-27', 'U0ANN', 'Large', 'Ann', 'C0GENERAL', 3, 0, 3, 2329, 2304, 15, 0.7277879929999926, 0.002474);
SELECT pg_catalog.setval('public.calls_id_seq', 51, true);
SELECT pg_catalog.setval('public.checkpoints_id_seq', 5, true);
SELECT pg_catalog.setval('public.conversations_id_seq', 17, true);
SELECT pg_catalog.setval('public.inbox_id_seq', 93, true);
SELECT pg_catalog.setval('public.offers_id_seq', 6, true);
SELECT pg_catalog.setval('public.search_passages_id_seq', 37, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT pk_calls PRIMARY KEY (id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT pk_checkpoints PRIMARY KEY (id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT pk_conversations PRIMARY KEY (id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT pk_entries PRIMARY KEY (conversation_id, seq);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT pk_inbox PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT pk_leases PRIMARY KEY (conversation_id, lane);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT pk_notes PRIMARY KEY (key);
ALTER TABLE ONLY public.offers
    ADD CONSTRAINT pk_offers PRIMARY KEY (id);
ALTER TABLE ONLY public.roles
    ADD CONSTRAINT pk_roles PRIMARY KEY (name);
ALTER TABLE ONLY public.search_indexes
    ADD CONSTRAINT pk_search_indexes PRIMARY KEY (conversation_id);
ALTER TABLE ONLY public.search_passages
    ADD CONSTRAINT pk_search_passages PRIMARY KEY (id);
ALTER TABLE ONLY public.search_vectors
    ADD CONSTRAINT pk_search_vectors PRIMARY KEY (passage_id, space);
ALTER TABLE ONLY public.totals
    ADD CONSTRAINT pk_totals PRIMARY KEY (conversation_id, day, person_id, model);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT uq_conversations_platform_channel_thread UNIQUE (platform, channel, thread);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT uq_inbox_key UNIQUE (key);
ALTER TABLE ONLY public.offers
    ADD CONSTRAINT uq_offers_key UNIQUE (key);
ALTER TABLE ONLY public.search_passages
    ADD CONSTRAINT uq_search_passages_conversation_id_seq_part UNIQUE (conversation_id, seq, part);
CREATE INDEX ix_calls_conversation ON public.calls USING btree (conversation_id);
CREATE INDEX ix_calls_model ON public.calls USING btree (model, id);
CREATE INDEX ix_checkpoints_conversation ON public.checkpoints USING btree (conversation_id, draft, upto);
CREATE INDEX ix_conversations_active ON public.conversations USING btree (active_at);
CREATE INDEX ix_entries_pins ON public.entries USING btree (conversation_id, seq) WHERE (kind = 'pin'::text);
CREATE INDEX ix_entries_source ON public.entries USING btree (source, conversation_id);
CREATE INDEX ix_inbox_conversation ON public.inbox USING btree (conversation_id);
CREATE INDEX ix_inbox_person ON public.inbox USING btree (person_id, received_at);
CREATE INDEX ix_inbox_waiting ON public.inbox USING btree (conversation_id, lane, id) WHERE (task IS NOT NULL);
CREATE INDEX ix_leases_owner ON public.leases USING btree (owner) WHERE (owner IS NOT NULL);
CREATE INDEX ix_offers_conversation ON public.offers USING btree (conversation_id);
CREATE INDEX ix_offers_message ON public.offers USING btree (message_id);
CREATE INDEX ix_search_passages_order ON public.search_passages USING btree (conversation_id, id, seq, part);
CREATE INDEX ix_search_vectors_order ON public.search_vectors USING btree (conversation_id, space, passage_id);
CREATE INDEX ix_totals_channel ON public.totals USING btree (channel, day);
CREATE INDEX ix_totals_day ON public.totals USING btree (day);
CREATE INDEX ix_totals_person ON public.totals USING btree (person_id, day);
CREATE INDEX search_terms ON public.search_passages USING gin (terms) WITH (fastupdate=off);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT fk_calls_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT fk_checkpoints_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT fk_entries_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT fk_inbox_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT fk_leases_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.offers
    ADD CONSTRAINT fk_offers_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.search_indexes
    ADD CONSTRAINT fk_search_indexes_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.search_passages
    ADD CONSTRAINT fk_search_passages_conversation_id FOREIGN KEY (conversation_id, seq) REFERENCES public.entries(conversation_id, seq);
ALTER TABLE ONLY public.search_vectors
    ADD CONSTRAINT fk_search_vectors_passage_id FOREIGN KEY (passage_id) REFERENCES public.search_passages(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.totals
    ADD CONSTRAINT fk_totals_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
