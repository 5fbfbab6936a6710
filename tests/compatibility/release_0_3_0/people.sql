BEGIN TRANSACTION;
CREATE TABLE alarms (
    chat   TEXT NOT NULL,
    key    TEXT NOT NULL,
    kind   TEXT NOT NULL,
    thread INTEGER,
    due    REAL NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (chat, key)
) WITHOUT ROWID;
INSERT INTO "alarms" VALUES('local:ana','post:0','private',NULL,1780214400.0,'post|town');
INSERT INTO "alarms" VALUES('room:club','post:0','group',NULL,1780131600.0,'post|town');
INSERT INTO "alarms" VALUES('room:tied','night:town','group',NULL,1780056155.0,'time_up|town|7976e289');
INSERT INTO "alarms" VALUES('tg:-1000000001004','night:town','group',7,1779976980.0,'time_up|town|57707448');
INSERT INTO "alarms" VALUES('tg:-1000000001005','post:0','channel',NULL,1780131600.0,'post|town');
INSERT INTO "alarms" VALUES('tg:-1000000001006','post:0','group',NULL,1780480800.0,'post|town');
INSERT INTO "alarms" VALUES('tg:-1000000001007','post:0','group',NULL,1780480800.0,'post|town');
INSERT INTO "alarms" VALUES('tg:7000001002','post:0','private',NULL,1780041600.0,'post|town');
CREATE TABLE club_losses (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    person TEXT NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (chat, shelf, person)
) WITHOUT ROWID;
INSERT INTO "club_losses" VALUES('room:club','town','local:ana',0);
INSERT INTO "club_losses" VALUES('room:club','town','local:ben',1);
CREATE TABLE club_rests (
    chat  TEXT NOT NULL,
    shelf TEXT NOT NULL,
    item  TEXT NOT NULL,
    until REAL NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;
INSERT INTO "club_rests" VALUES('room:club','town','B37',1787745730.0);
INSERT INTO "club_rests" VALUES('room:club','town','B50',1787745730.0);
INSERT INTO "club_rests" VALUES('room:club','town','B57',1787745730.0);
INSERT INTO "club_rests" VALUES('room:club','town','B61',1787745730.0);
INSERT INTO "club_rests" VALUES('room:tied','town','B37',1787745755.0);
INSERT INTO "club_rests" VALUES('room:tied','town','B50',1787745755.0);
INSERT INTO "club_rests" VALUES('room:tied','town','B57',1787745755.0);
INSERT INTO "club_rests" VALUES('room:tied','town','B61',1787745755.0);
CREATE TABLE club_winners (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    item   TEXT NOT NULL,
    title  TEXT NOT NULL,
    year   INTEGER,
    won_at REAL NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;
INSERT INTO "club_winners" VALUES('room:club','town','B41','The Amber Orchard',2000,1779969731.0);
CREATE TABLE entries (
    person    TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf     TEXT NOT NULL,
    item      TEXT NOT NULL,
    title     TEXT NOT NULL,
    year      INTEGER,
    creator   TEXT,
    hints     TEXT,
    former    TEXT,
    stars     REAL CHECK (stars BETWEEN 0.5 AND 5),
    rated_at  REAL,
    seen      INTEGER,
    saved_at  REAL,
    dismissed INTEGER NOT NULL,
    marked    INTEGER NOT NULL,
    muted     INTEGER NOT NULL,
    review    TEXT,
    PRIMARY KEY (person, shelf, item)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES('local:ana','books','bk-the-hunger-games','The Hunger Games',2008,'Suzanne Collins',NULL,NULL,3.0,1779969648.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','films','tt0113277','Heat',1995,'Michael Mann',NULL,NULL,4.5,1779969647.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','?810428b076f64b30','Homecoming',NULL,NULL,'[[], []]',NULL,4.0,NULL,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','?bb88e3eafc9112b0','An Unshelved Memoir',NULL,NULL,'[[], []]',NULL,NULL,NULL,NULL,1779969651.0,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969602.0,1,NULL,0,0,0,'A wonderfully twisty plot and complex characters.');
INSERT INTO "entries" VALUES('local:ana','town','B10','The Glass Harbour',1969,'Tomas Velde',NULL,NULL,4.0,1779969613.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B13','The Glass Meridian',1972,'Oda Brenner',NULL,NULL,4.0,1779969605.0,1,NULL,0,0,1,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B17','The Winter Orchard',1976,'Mira Okonkwo',NULL,NULL,5.0,1779969612.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B2','The Salt Harbour',1961,'Tomas Velde',NULL,NULL,4.0,1779969606.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B3','The Salt Ledger',1962,'Ines Marlow',NULL,NULL,2.0,1779969608.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B30','The Copper Causeway',1989,'Lio Santel',NULL,NULL,NULL,NULL,NULL,1779969636.0,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B31','The Copper Almanac',1990,'Petra Hale',NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B33','The Hollow Orchard',1992,'Mira Okonkwo',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B34','The Hollow Harbour',1993,'Tomas Velde',NULL,NULL,NULL,NULL,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B35','The Hollow Ledger',1994,'Ines Marlow',NULL,NULL,NULL,NULL,0,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B4','The Salt Lantern',1963,'Ravi Quill',NULL,NULL,2.0,1779969610.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B5','The Salt Meridian',1964,'Oda Brenner',NULL,NULL,5.0,1779969603.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B6','The Salt Causeway',1965,'Lio Santel',NULL,NULL,5.0,1779969607.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B7','The Salt Almanac',1966,'Petra Hale',NULL,NULL,1.0,1779969609.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B8','The Salt Ferry',1967,'Yusuf Arden',NULL,NULL,1.5,1779969611.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ana','town','B9','The Glass Orchard',1968,'Mira Okonkwo',NULL,NULL,4.5,1779969604.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969615.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B10','The Glass Harbour',1969,'Tomas Velde',NULL,NULL,5.0,1779969617.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B14','The Glass Causeway',1973,'Lio Santel',NULL,NULL,4.0,1779969618.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B2','The Salt Harbour',1961,'Tomas Velde',NULL,NULL,5.0,1779969616.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B21','The Winter Meridian',1980,'Oda Brenner',NULL,NULL,5.0,1779969620.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B25','The Copper Orchard',1984,'Mira Okonkwo',NULL,NULL,4.0,1779969621.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ben','town','B3','The Salt Ledger',1962,'Ines Marlow',NULL,NULL,1.0,1779969619.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cal','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969703.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cal','town','B2','The Salt Harbour',1961,'Tomas Velde',NULL,NULL,4.0,1779969704.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cy','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,2.0,1779969626.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cy','town','B3','The Salt Ledger',1962,'Ines Marlow',NULL,NULL,5.0,1779969623.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cy','town','B4','The Salt Lantern',1963,'Ravi Quill',NULL,NULL,4.0,1779969625.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:cy','town','B7','The Salt Almanac',1966,'Petra Hale',NULL,NULL,5.0,1779969624.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:fay','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969716.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:flo','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969700.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ivy','town','B11','The Glass Ledger',1970,'Ines Marlow',NULL,NULL,4.0,1779969688.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ivy','town','B5','The Salt Meridian',1964,'Oda Brenner',NULL,NULL,5.0,1779969689.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:mo','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969708.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:ned','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969694.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:noa','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969697.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:pia','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969671.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:pia','town','B2','The Salt Harbour',1961,'Tomas Velde',NULL,NULL,4.0,1779969672.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:pia','town','B3','The Salt Ledger',1962,'Ines Marlow',NULL,NULL,2.0,1779969673.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:rex','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969691.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,1.0,1755216000.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B10','The Glass Harbour',1969,'Tomas Velde',NULL,NULL,1.0,1731628800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B11','The Glass Ledger',1970,'Ines Marlow',NULL,NULL,1.0,1741996800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B12','The Glass Lantern',1971,'Ravi Quill',NULL,NULL,1.0,1765756800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B13','The Glass Meridian',1972,'Oda Brenner',NULL,NULL,1.0,1757894400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B14','The Glass Causeway',1973,'Lio Santel',NULL,NULL,1.0,1721001600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B15','The Glass Almanac',1974,'Petra Hale',NULL,NULL,1.0,1749945600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B16','The Glass Ferry',1975,'Yusuf Arden',NULL,NULL,1.0,1747267200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B17','The Winter Orchard',1976,'Mira Okonkwo',NULL,NULL,1.0,1710460800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B18','The Winter Harbour',1977,'Tomas Velde',NULL,NULL,1.0,1747267200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B19','The Winter Ledger',1978,'Ines Marlow',NULL,NULL,1.0,1723680000.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B2','The Salt Harbour',1961,'Tomas Velde',NULL,NULL,1.0,1752537600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B20','The Winter Lantern',1979,'Ravi Quill',NULL,NULL,1.0,1715731200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B21','The Winter Meridian',1980,'Oda Brenner',NULL,NULL,1.0,1744675200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B22','The Winter Causeway',1981,'Lio Santel',NULL,NULL,1.0,1736899200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B23','The Winter Almanac',1982,'Petra Hale',NULL,NULL,1.0,1718409600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B26','The Copper Harbour',1985,'Tomas Velde',NULL,NULL,1.0,1713139200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B27','The Copper Ledger',1986,'Ines Marlow',NULL,NULL,1.0,1707955200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B28','The Copper Lantern',1987,'Ravi Quill',NULL,NULL,1.0,1765756800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B3','The Salt Ledger',1962,'Ines Marlow',NULL,NULL,1.0,1707955200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B31','The Copper Almanac',1990,'Petra Hale',NULL,NULL,1.0,1718409600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B32','The Copper Ferry',1991,'Yusuf Arden',NULL,NULL,1.0,1713139200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B33','The Hollow Orchard',1992,'Mira Okonkwo',NULL,NULL,1.0,1710460800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B35','The Hollow Ledger',1994,'Ines Marlow',NULL,NULL,5.0,1728950400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B37','The Hollow Meridian',1996,'Oda Brenner',NULL,NULL,5.0,1739577600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B38','The Hollow Causeway',1997,'Lio Santel',NULL,NULL,5.0,1721001600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B39','The Hollow Almanac',1998,'Petra Hale',NULL,NULL,5.0,1731628800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B4','The Salt Lantern',1963,'Ravi Quill',NULL,NULL,1.0,1763164800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B40','The Hollow Ferry',1999,'Yusuf Arden',NULL,NULL,5.0,1728950400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B42','The Amber Harbour',2001,'Tomas Velde',NULL,NULL,5.0,1749945600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B43','The Amber Ledger',2002,'Ines Marlow',NULL,NULL,5.0,1760486400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B44','The Amber Lantern',2003,'Ravi Quill',NULL,NULL,5.0,1734220800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B45','The Amber Meridian',2004,'Oda Brenner',NULL,NULL,5.0,1752537600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B46','The Amber Causeway',2005,'Lio Santel',NULL,NULL,5.0,1757894400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B47','The Amber Almanac',2006,'Petra Hale',NULL,NULL,5.0,1726358400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B48','The Amber Ferry',2007,'Yusuf Arden',NULL,NULL,5.0,1744675200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B49','The Paper Orchard',2008,'Mira Okonkwo',NULL,NULL,5.0,1705276800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B5','The Salt Meridian',1964,'Oda Brenner',NULL,NULL,1.0,1736899200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B50','The Paper Harbour',2009,'Tomas Velde',NULL,NULL,5.0,1705276800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B51','The Paper Ledger',2010,'Ines Marlow',NULL,NULL,5.0,1713139200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B52','The Paper Lantern',2011,'Ravi Quill',NULL,NULL,5.0,1736899200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B53','The Paper Meridian',2012,'Oda Brenner',NULL,NULL,5.0,1734220800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B54','The Paper Causeway',2013,'Lio Santel',NULL,NULL,5.0,1715731200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B55','The Paper Almanac',2014,'Petra Hale',NULL,NULL,5.0,1739577600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B56','The Paper Ferry',2015,'Yusuf Arden',NULL,NULL,5.0,1752537600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B57','The Crooked Orchard',2016,'Mira Okonkwo',NULL,NULL,5.0,1705276800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B58','The Crooked Harbour',2017,'Tomas Velde',NULL,NULL,5.0,1721001600.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B59','The Crooked Ledger',2018,'Ines Marlow',NULL,NULL,5.0,1728950400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B6','The Salt Causeway',1965,'Lio Santel',NULL,NULL,1.0,1760486400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B60','The Crooked Lantern',2019,'Ravi Quill',NULL,NULL,5.0,1755216000.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B62','The Crooked Causeway',2021,'Lio Santel',NULL,NULL,5.0,1763164800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B63','The Crooked Almanac',2022,'Petra Hale',NULL,NULL,5.0,1741996800.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B64','The Crooked Ferry',2023,'Yusuf Arden',NULL,NULL,5.0,1744675200.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B7','The Salt Almanac',1966,'Petra Hale',NULL,NULL,1.0,1726358400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B8','The Salt Ferry',1967,'Yusuf Arden',NULL,NULL,1.0,1760486400.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:sam','town','B9','The Glass Orchard',1968,'Mira Okonkwo',NULL,NULL,1.0,1723680000.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('local:wes','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969712.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('tg:7000001001','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969766.0,1,NULL,0,0,0,NULL);
INSERT INTO "entries" VALUES('tg:7000001002','town','B1','The Salt Orchard',1960,'Mira Okonkwo',NULL,NULL,5.0,1779969768.0,1,NULL,0,0,0,NULL);
CREATE TABLE exhibit_votes (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    item   TEXT NOT NULL,
    person TEXT NOT NULL,
    liked  INTEGER NOT NULL,
    PRIMARY KEY (chat, shelf, item, person)
) WITHOUT ROWID;
INSERT INTO "exhibit_votes" VALUES('room:club','town','B25','local:ben',1);
CREATE TABLE exhibited (
    chat    TEXT NOT NULL,
    shelf   TEXT NOT NULL,
    item    TEXT NOT NULL,
    post    INTEGER NOT NULL,
    angle   TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;
INSERT INTO "exhibited" VALUES('local:ana','town','B14',1,'mixed','');
INSERT INTO "exhibited" VALUES('local:ana','town','B21',1,'mixed','');
INSERT INTO "exhibited" VALUES('local:ana','town','B41',1,'mixed','');
INSERT INTO "exhibited" VALUES('local:ana','town','B49',1,'mixed','');
INSERT INTO "exhibited" VALUES('local:ana','town','B62',1,'mixed','');
INSERT INTO "exhibited" VALUES('room:club','town','B21',1,'loved','');
INSERT INTO "exhibited" VALUES('room:club','town','B25',1,'loved','');
INSERT INTO "exhibited" VALUES('room:club','town','B29',1,'loved','');
INSERT INTO "exhibited" VALUES('room:club','town','B5',1,'loved','');
CREATE TABLE follows (
    follow TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    share  TEXT NOT NULL REFERENCES shares ON DELETE CASCADE,
    UNIQUE (person, share)
);
INSERT INTO "follows" VALUES('b5a83bc773d9245f','local:cy','50197d7228dc967b');
INSERT INTO "follows" VALUES('ab5201205428aeb4','local:ana','3302a7f915d03ab3');
CREATE TABLE inbox (
    key      TEXT PRIMARY KEY,
    received INTEGER NOT NULL,            -- nanoseconds; gives the order
    chat     TEXT,
    person   TEXT,
    payload  TEXT,                        -- JSON
    restarts INTEGER NOT NULL DEFAULT 0   -- times that a new process has taken it up
) WITHOUT ROWID;
INSERT INTO "inbox" VALUES('100',1779969791304475217,NULL,NULL,NULL,0);
INSERT INTO "inbox" VALUES('101',1779969791318532717,'tg:7000001001','tg:7000001001','["Said",{"chat":{"id":"tg:7000001001","kind":"private","thread":null,"title":""},"sender":{"id":"tg:7000001001","name":"Tia"},"text":"/rate The Salt Harbour 3.5","by_anonymous_admin":false},null,null,null]',0);
INSERT INTO "inbox" VALUES('102',1779969791324766727,'tg:7000001001','tg:7000001001','["Tapped",{"chat":{"id":"tg:7000001001","kind":"private","thread":null,"title":""},"sender":{"id":"tg:7000001001","name":"Tia"},"data":"rate|town|B3|2"},"query-tap",1,null]',0);
INSERT INTO "inbox" VALUES('103',1779969791327597915,'tg:7000001001','tg:7000001001','["Uploaded",{"chat":{"id":"tg:7000001001","kind":"private","thread":null,"title":""},"sender":{"id":"tg:7000001001","name":"Tia"},"name":"ratings.csv","content":""},null,null,"file-ratings"]',0);
INSERT INTO "inbox" VALUES('104',1779969791330082785,'tg:7000001001','tg:7000001001','["Searched",{"chat":{"id":"tg:7000001001","kind":"private","thread":null,"title":""},"sender":{"id":"tg:7000001001","name":"Tia"},"text":"salt orchard"},"query-search",null,null]',0);
INSERT INTO "inbox" VALUES('105',1779969791332731141,'tg:-1000000001003','tg:7000001002','["Voted",{"chat":{"id":"tg:-1000000001003","kind":"group","thread":null,"title":"Film club"},"sender":{"id":"tg:7000001002","name":"Uma"},"poll":"cca8560b:1","options":[4]},null,null,null]',0);
INSERT INTO "inbox" VALUES('106',1779969791335484734,'tg:-1000000001008',NULL,'["Said",{"chat":{"id":"tg:-1000000001008","kind":"group","thread":null,"title":"Film club"},"sender":null,"text":"/bookclub town","by_anonymous_admin":true},null,null,null]',0);
INSERT INTO "inbox" VALUES('107',1779969791337819232,'tg:7000001002',NULL,'["Alarm",{"chat":{"id":"tg:7000001002","kind":"private","thread":null,"title":""},"sender":null,"key":"post:0"},null,null,null]',0);
INSERT INTO "inbox" VALUES('108',1779969791340754125,'local:operator',NULL,'["PostOrdered",{"chat":{"id":"local:operator","kind":"private","thread":null,"title":""},"sender":null,"audience":{"id":"tg:-1000000001010","kind":"channel","thread":null,"title":"Film club"},"shelf":"town","theme":"fantasy","is_preview":false},null,null,null]',0);
INSERT INTO "inbox" VALUES('109',1779969791345726970,'tg:-1000000001006',NULL,'["ChatLost",{"chat":{"id":"tg:-1000000001006","kind":"group","thread":null,"title":"Film club"},"sender":null},null,null,null]',0);
INSERT INTO "inbox" VALUES('110',1779969791347567111,'tg:-1000000001007',NULL,'["ChatMoved",{"chat":{"id":"tg:-1000000001007","kind":"group","thread":null,"title":"Film club"},"sender":null,"new_id":"tg:-1000000001008"},null,null,null]',0);
CREATE TABLE long_buttons (
    key    TEXT PRIMARY KEY,
    person TEXT,
    data   TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "long_buttons" VALUES('#42cc0d723b9db2348d454f81','local:ana','why|town|branch-catalogue-record-with-a-very-long-identifier-0000000000067');
INSERT INTO "long_buttons" VALUES('#699977e47bd4bf32af0214aa','local:ana','like|town|branch-catalogue-record-with-a-very-long-identifier-0000000000067');
INSERT INTO "long_buttons" VALUES('#6ee6e1aaa33fcd1871c3a8ab','local:ana','save|town|branch-catalogue-record-with-a-very-long-identifier-0000000000067|1');
INSERT INTO "long_buttons" VALUES('#b9e25db49c8b823a2d49897a','local:ana','dismiss|town|branch-catalogue-record-with-a-very-long-identifier-0000000000067|1');
INSERT INTO "long_buttons" VALUES('#d97d450fdc6321df3f73a78f','local:ana','seen|town|branch-catalogue-record-with-a-very-long-identifier-0000000000067');
CREATE TABLE night_guests (
    night      TEXT NOT NULL REFERENCES nights ON DELETE CASCADE,
    person     TEXT NOT NULL,
    name       TEXT NOT NULL,
    is_host    INTEGER NOT NULL,
    nomination TEXT,
    PRIMARY KEY (night, person)
);
INSERT INTO "night_guests" VALUES('93c0e917','local:ana','Ana',1,NULL);
INSERT INTO "night_guests" VALUES('93c0e917','local:ben','Ben',0,'B50');
INSERT INTO "night_guests" VALUES('c51feb11','local:ana','Ana',1,NULL);
INSERT INTO "night_guests" VALUES('c51feb11','local:ben','Ben',0,NULL);
INSERT INTO "night_guests" VALUES('c269f112','local:ana','Ana',1,NULL);
INSERT INTO "night_guests" VALUES('c269f112','local:ben','Ben',0,'B50');
INSERT INTO "night_guests" VALUES('7976e289','local:ana','Ana',1,NULL);
INSERT INTO "night_guests" VALUES('7976e289','local:ben','Ben',0,'B50');
INSERT INTO "night_guests" VALUES('cca8560b','tg:7000001001','Tia',1,NULL);
INSERT INTO "night_guests" VALUES('cca8560b','tg:7000001002','Uma',0,'B50');
INSERT INTO "night_guests" VALUES('57707448','tg:7000001001','Tia',1,NULL);
INSERT INTO "night_guests" VALUES('57707448','tg:7000001002','Uma',0,'B50');
CREATE TABLE night_votes (
    night  TEXT NOT NULL REFERENCES nights ON DELETE CASCADE,
    person TEXT NOT NULL,
    item   TEXT NOT NULL,
    PRIMARY KEY (night, person)
) WITHOUT ROWID;
INSERT INTO "night_votes" VALUES('57707448','tg:7000001002','B50');
INSERT INTO "night_votes" VALUES('7976e289','local:ana','B41');
INSERT INTO "night_votes" VALUES('7976e289','local:ben','B62');
INSERT INTO "night_votes" VALUES('c269f112','local:ben','B41');
CREATE TABLE nights (
    night  TEXT PRIMARY KEY,
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    thread INTEGER,
    plan   TEXT NOT NULL,  -- JSON
    UNIQUE (chat, shelf)
);
INSERT INTO "nights" VALUES('93c0e917','room:club','town',NULL,'{"stage":"proposed","wish":{"without_genres":["Horror"]},"labels":["no horror"],"proposals":["B26","B45","B58","B49"],"basis":"ee2c75e884c19c5e","amends":"B26","swapped":["B42"],"hosted_at":1779969736.0}');
INSERT INTO "nights" VALUES('c51feb11','room:gathering','town',NULL,'{"hosted_at":1779969737.0}');
INSERT INTO "nights" VALUES('c269f112','room:polling','town',NULL,'{"stage":"polling","proposals":["B41","B62","B57","B37"],"basis":"782c850ead57ffce","swapped":["B61"],"ballot":[["B41","The Amber Orchard",2000],["B62","The Crooked Causeway",2021],["B57","The Crooked Orchard",2016],["B37","The Hollow Meridian",1996],["B50","The Paper Harbour",2009]],"polls":1,"hosted_at":1779969745.0}');
INSERT INTO "nights" VALUES('7976e289','room:tied','town',NULL,'{"stage":"tied","proposals":["B41","B62","B57","B37"],"basis":"782c850ead57ffce","swapped":["B61"],"ballot":[["B41","The Amber Orchard",2000],["B62","The Crooked Causeway",2021]],"polls":1,"all_voted":true,"deadline":1780056155.0,"hosted_at":1779969755.0}');
INSERT INTO "nights" VALUES('cca8560b','tg:-1000000001003','town',NULL,'{"stage":"polling","proposals":["B25","B61","B9","B21"],"basis":"e2b3e94aa5e566ba","ballot":[["B25","The Copper Orchard",1984],["B61","The Crooked Meridian",2020],["B9","The Glass Orchard",1968],["B21","The Winter Meridian",1980],["B50","The Paper Harbour",2009]],"polls":1,"hosted_at":1779969773.0}');
INSERT INTO "nights" VALUES('57707448','tg:-1000000001004','town',7,'{"stage":"polling","proposals":["B25","B61","B9","B21"],"basis":"e2b3e94aa5e566ba","ballot":[["B25","The Copper Orchard",1984],["B61","The Crooked Meridian",2020],["B9","The Glass Orchard",1968],["B21","The Winter Meridian",1980],["B50","The Paper Harbour",2009]],"polls":1,"deadline":1779976980.0,"hosted_at":1779969780.0}');
CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY,          -- nanoseconds; gives the order
    chat    TEXT NOT NULL,
    person  TEXT,                         -- whose turn queued it
    -- waiting: no sender knows of it yet. sending: it may have arrived, and must not go twice.
    state   TEXT NOT NULL CHECK (state IN ('waiting', 'taken', 'sending')),
    payload TEXT NOT NULL                 -- JSON
);
INSERT INTO "outbox" VALUES(1779969791360226358,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"query":"query-answered","text":"Queued toast","kind":"tap_answer"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791360408730,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"text":"Queued edit","buttons":[[{"label":"My picks","data":"picks|town","url":null},{"label":"Website","data":null,"url":"https://library.example.org/"}]],"poster":null,"replaces":2,"is_html":true,"kind":"text"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791360453404,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"text":"Queued <b>text</b>","buttons":[[{"label":"My picks","data":"picks|town","url":null},{"label":"Website","data":null,"url":"https://library.example.org/"}]],"poster":"https://covers.example.org/b1.jpg","replaces":null,"is_html":true,"kind":"text"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791360495122,'tg:-1000000001009','tg:7000001001','taken','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"kind":"photo","attachment":{"name":"taste.png","content":"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk-M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="},"caption":"Queued photo","buttons":[[{"label":"My picks","data":"picks|town","url":null},{"label":"Website","data":null,"url":"https://library.example.org/"}]]},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791360523726,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"kind":"document","attachment":{"name":"rows.csv","content":"VGl0bGUK__4="},"caption":"Queued document","buttons":[[{"label":"My picks","data":"picks|town","url":null},{"label":"Website","data":null,"url":"https://library.example.org/"}]]},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791360540618,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"posters":["https://covers.example.org/b1.jpg","https://covers.example.org/b2.jpg"],"kind":"album"},"broadcast":true}]');
INSERT INTO "outbox" VALUES(1779969791360552580,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"text":"Queued broadcast","buttons":[[{"label":"My picks","data":"picks|town","url":null},{"label":"Website","data":null,"url":"https://library.example.org/"}]],"poster":null,"replaces":null,"is_html":true,"kind":"text"},"broadcast":true}]');
INSERT INTO "outbox" VALUES(1779969791364673898,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"key":"0badcafe:2","question":"Queued poll","options":["First","Second"],"kind":"poll"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791364724372,'tg:-1000000001009','tg:7000001001','waiting','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"key":"0badcafe:1","kind":"close_poll"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791365208751,'tg:7000001001','tg:7000001001','waiting','[{"chat":{"id":"tg:7000001001","kind":"private","thread":null,"title":""},"content":{"query":"query-searched","cards":[{"title":"Queued card","description":"Its description","text":"Its <b>text</b>","poster":"https://covers.example.org/b1.jpg"}],"kind":"search_answer"},"broadcast":false}]');
INSERT INTO "outbox" VALUES(1779969791365423253,'tg:-1000000001009','tg:7000001001','sending','[{"chat":{"id":"tg:-1000000001009","kind":"group","thread":7,"title":"Film club"},"content":{"text":"Possibly delivered","buttons":[],"poster":null,"replaces":null,"is_html":true,"kind":"text"},"broadcast":true}]');
CREATE TABLE pending_imports (
    person  TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    token   TEXT NOT NULL,
    sent_at REAL NOT NULL,
    history TEXT NOT NULL  -- JSON: the rows as read, which hold no private notes
);
INSERT INTO "pending_imports" VALUES('local:ana','db9f7097af',1779969660.0,'{"source":"table","rows":[["second.csv",2,{"title":"The Amber Orchard","year":null,"creator":"Mira Okonkwo","ids":[],"other_titles":[]},9.0,null,1741910400.0,false,null,"Dark and twisty.",false,false,null,null],["second.csv",3,{"title":"The Amber Harbour","year":null,"creator":"Tomas Velde","ids":[],"other_titles":[]},6.0,null,null,true,null,null,false,false,null,null],["second.csv",4,{"title":"A Missing Atlas","year":null,"creator":"Nobody Known","ids":["isbn:9780306406157"],"other_titles":[]},8.0,null,null,false,null,null,false,false,null,null],["second.csv",5,{"title":"","year":null,"creator":null,"ids":[],"other_titles":[]},null,null,null,false,null,null,false,false,"no_title",null]],"medium":"book","out_of":10,"purpose":"seen","passed_over":[]}');
CREATE TABLE people (
    person      TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    shelf       TEXT NOT NULL,
    preferences TEXT NOT NULL,  -- JSON
    notes       TEXT NOT NULL   -- JSON: where each topic of the conversation stands
) WITHOUT ROWID;
INSERT INTO "people" VALUES('local:ana','Ana','town','{"fewer_genres":["Romance"],"ignored_signals":["critics"],"followed":[["town","4177d0c4d2c0bd6d"]]}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"answered":["B35"],"asking":"B19"},"focus:town":{"listed":["B10","B17","B8","B4","B7","B3","B6","B2","B13","B9"]},"place:town":{"action":"ratings|town|0|"},"has_followed_a_friend":true,"picks:town":{"lines":[["B21",5.0,null,true,null],["B41",4.909847259521484,"Solar Dormouse gave it 5★. By Mira Okonkwo, whose The Salt Orchard you loved.",true,["Solar Dormouse gave it 5★.",["By Mira Okonkwo, whose The Salt Orchard you loved."],false]],["B49",4.954918384552002,"5★ from Solar Dormouse. Because you loved The Winter Orchard.",true,["Solar Dormouse gave it 5★.",["Because you loved The Winter Orchard."],false]],["B62",4.86879825592041,"Solar Dormouse rates it 5★. More from Lio Santel, after The Salt Causeway.",true,["Solar Dormouse gave it 5★.",["By Lio Santel, whose The Salt Causeway you loved."],false]],["B29",4.604278564453125,"Solar Dormouse''s verdict: 4★. Fans of The Salt Meridian often like it.",true,["Solar Dormouse gave it 4★.",["Because you loved The Winter Orchard."],false]],["B38",4.493714332580566,"Solar Dormouse gave it 5★. Close to The Copper Causeway, which is on your watchlist.",true,["Solar Dormouse gave it 5★.",["By Lio Santel, whose The Salt Causeway you loved."],false]],["B25",5.0,null,true,null]],"occasion":"followed","new":["B49","B62","B29","B38"],"followed":["4177d0c4d2c0bd6d","8e971b399e8fe9da"],"shown":["B37","B41","B29","B61","B18","B21","B14","B25","B38","B42","B62","B49","B22"],"touched_at":1779969655.0,"version":"20270107-212050-202341","fingerprint":"bd1f8408e9dade61","basis":"bd1f8408e9dade61"},"survey":{"at":1779969638.0,"page":"d3cae86174b5b11b","diversity":0.5714285969734192},"focus:films":{},"place:films":{},"matched:books":"20270107-211356-dc4592","focus:books":{},"place:books":{},"forget":1779969790.0}');
INSERT INTO "people" VALUES('local:ben','Ben','town','{"followed":[["town","e906d1797816c06d"]]}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"listed":["B9","B26","B61","B17","B62","B54","B46"]},"place:town":{"action":"list|town"},"picks:town":{"lines":[["B9",4.815572738647461,"Saffron Bunting gave it 5★. By Mira Okonkwo, whose The Salt Orchard you loved.",true,["Saffron Bunting gave it 5★.",["By Mira Okonkwo, whose The Salt Orchard you loved."],false]],["B26",4.502692222595215,"5★ from Saffron Bunting. Because you loved The Salt Harbour.",true,["Saffron Bunting gave it 5★.",["Because you loved The Salt Harbour."],false]],["B61",5.0,"Saffron Bunting rates it 5★. More from Oda Brenner, after The Winter Meridian.",true,["Saffron Bunting gave it 5★.",["By Oda Brenner, whose The Winter Meridian you loved."],false]],["B17",4.511377811431885,"Saffron Bunting''s verdict: 5★. You liked The Copper Orchard, and this is Mira Okonkwo too.",true,["Saffron Bunting gave it 5★.",["Because you loved The Winter Meridian."],false]],["B62",4.366575241088867,"Saffron Bunting gave it 5★. Fans of The Glass Harbour often like it.",true,["Saffron Bunting gave it 5★.",["Because you loved The Glass Harbour."],false]],["B54",4.286063194274902,"5★ from Saffron Bunting. By Lio Santel, whose The Glass Causeway you liked.",true,["Saffron Bunting gave it 5★.",["Because you loved The Salt Harbour."],false]],["B46",4.376519203186035,"Saffron Bunting rates it 5★. Your 5★ for The Glass Harbour points here.",true,["Saffron Bunting gave it 5★.",["Because you loved The Glass Harbour."],false]]],"occasion":"followed","new":["B26","B54","B46"],"followed":["e906d1797816c06d"],"shown":["B37","B61","B18","B54","B9","B17","B42","B62","B26","B46"],"touched_at":1779969665.0,"version":"20270107-212050-202341","fingerprint":"ecaaafac69798d1e","basis":"ecaaafac69798d1e"},"survey":{"at":1779969665.0,"diversity":0.5714285969734192}}');
INSERT INTO "people" VALUES('local:cal','Cal','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"card":"B9","listed":["B2","B1"]},"place:town":{"action":"ratings|town|0|"},"picks:town":{}}');
INSERT INTO "people" VALUES('local:cy','Cy','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{},"has_followed_a_friend":true}');
INSERT INTO "people" VALUES('local:fay','Fay','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"listed":["B37","B33"]},"place:town":{"action":"list|town"},"picks:town":{"lines":[["B37",4.584587097167969,"Because you loved The Salt Orchard.",false,["Because you loved The Salt Orchard.",["In common with The Salt Orchard: crime, grief and islands."],false]],["B33",4.374218940734863,"By Mira Okonkwo, whose The Salt Orchard you loved.",false,["By Mira Okonkwo, whose The Salt Orchard you loved.",["In common with The Salt Orchard: crime, grief and islands."],false]]],"wish":{"genres":["Mystery"],"without_genres":["Horror"],"year_from":1990,"year_to":1999},"shown":["B37","B33"],"touched_at":1779969717.0,"version":"20270107-212050-202341","fingerprint":"3d5be722b6eea438","basis":"3d5be722b6eea438"}}');
INSERT INTO "people" VALUES('local:flo','Flo','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"rating":"B9"},"place:town":{}}');
INSERT INTO "people" VALUES('local:ivy','Ivy','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"answered":["B11","B5"],"asking":"B35"},"focus:town":{"question":"B35"}}');
INSERT INTO "people" VALUES('local:mo','Mo','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"listed":["B41","B56","B21","B65","B45","B36","B10"]},"place:town":{"action":"list|town"},"picks:town":{"lines":[["B41",4.599307060241699,"By Mira Okonkwo, whose The Salt Orchard you loved.",false,["By Mira Okonkwo, whose The Salt Orchard you loved.",["In common with The Salt Orchard: crime, grief and islands."],false]],["B56",3.7103374004364014,"It divides people: 56% of 16 liked it.",false,["It divides people: 56% of 16 liked it.",[],false]],["B21",4.602024555206299,"Because you loved The Salt Orchard.",false,["Because you loved The Salt Orchard.",["In common with The Salt Orchard: crime, grief and islands."],false]],["B65",4.406773567199707,"More from Mira Okonkwo, after The Salt Orchard.",false,["By Mira Okonkwo, whose The Salt Orchard you loved.",["In common with The Salt Orchard: crime, grief and islands."],false]],["B45",4.633234977722168,"Fans of The Salt Orchard often like it.",false,["Because you loved The Salt Orchard.",["In common with The Salt Orchard: crime, grief and islands."],false]],["B36",3.6903488636016846,"Four stars or more from 61% of 18 raters.",false,["61% of its 18 raters liked it.",[],false]],["B10",3.2429494857788086,"Of 18 who rated it, 67% liked it.",false,["67% of its 18 raters liked it.",[],false]]],"occasion":"more","shown":["B37","B41","B24","B10","B58","B9","B28","B45","B5","B21","B65","B56","B25","B36"],"passed":["B37","B28","B5","B24","B58","B25","B9"],"touched_at":1779969710.0,"version":"20270107-212050-202341","fingerprint":"3d5be722b6eea438","basis":"3d5be722b6eea438"}}');
INSERT INTO "people" VALUES('local:ned','Ned','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{},"expected":"rate_named|town"}');
INSERT INTO "people" VALUES('local:noa','Noa','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{},"expected":"review_named|town"}');
INSERT INTO "people" VALUES('local:pia','Pia','town','{"list_length":5,"explanation_length":1,"variety":"bolder","fame":"obscure","method":"movietweeters","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"listed":["B25","B37","B9","B10","B5","B42","B46"]},"place:town":{"action":"list|town"},"survey":{"at":1779969678.0,"page":"c236efb43e25e8a6","diversity":0.5714285969734192},"picks:town":{"lines":[["B25",4.920722484588623,"Citrine Dragonfly gave it 5★. By Mira Okonkwo, whose The Salt Orchard you loved.",true,["Citrine Dragonfly gave it 5★.",["By Mira Okonkwo, whose The Salt Orchard you loved."],false]],["B37",4.8157501220703125,"5★ from Citrine Dragonfly. Because you loved The Salt Orchard.",true,["Citrine Dragonfly gave it 5★.",["Because you loved The Salt Orchard."],false]],["B9",4.843234062194824,"Citrine Dragonfly rates it 5★. More from Mira Okonkwo, after The Salt Orchard.",true,["Citrine Dragonfly gave it 5★.",["By Mira Okonkwo, whose The Salt Orchard you loved."],false]],["B10",3.7350077629089355,"Citrine Dragonfly''s verdict: 5★. You liked The Salt Harbour, and this is Tomas Velde too.",true,["Citrine Dragonfly gave it 5★.",["By Tomas Velde, whose The Salt Harbour you liked."],false]],["B5",4.634852886199951,"Citrine Dragonfly gave it 4★. Fans of The Salt Orchard often like it.",true,["Citrine Dragonfly gave it 4★.",["Because you loved The Salt Orchard."],false]],["B42",3.896592378616333,"5★ from Citrine Dragonfly. By Tomas Velde, whose The Salt Harbour you liked.",true,["Citrine Dragonfly gave it 5★.",["By Tomas Velde, whose The Salt Harbour you liked."],false]],["B46",3.8341803550720215,"Citrine Dragonfly rates it 5★. Your 4★ for The Salt Harbour points here.",true,["Citrine Dragonfly gave it 5★.",["Because you liked The Salt Harbour."],false]]],"occasion":"fresh","followed":["91b960bffbd423d9"],"shown":["B37","B10","B25","B42","B9","B5","B46"],"touched_at":1779969679.0,"version":"20270107-212050-202341","fingerprint":"24e6ec5823555291","basis":"24e6ec5823555291"}}');
INSERT INTO "people" VALUES('local:rex','Rex','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{},"expected":"reviewed|town|B1"}');
INSERT INTO "people" VALUES('local:sam','Sam','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{}}');
INSERT INTO "people" VALUES('local:wes','Wes','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{},"place:town":{"action":"list|town"},"picks:town":{"occasion":"fresh","wish":{"genres":["Mystery"],"any_genres":["Crime","Fantasy"],"without_genres":["Horror"],"facets":["twisty"],"without_facets":["funny"],"tags":["islands"],"without_tags":["ghosts"],"people":["Mira Okonkwo"],"any_people":["Mira Okonkwo","Oda Brenner"],"without_people":["Ravi Quill"],"year_from":1965,"year_to":2010,"min_length":190,"max_length":500,"like":["B5"],"among":["B9","B4","B17"],"no_sequels":true,"fame":"popular","loved_by_raters":true,"no_series":true},"shown":["B37","B28","B58","B25","B9","B5","B24"],"touched_at":1779969714.0,"version":"20270107-212050-202341","fingerprint":"3d5be722b6eea438","basis":"3d5be722b6eea438"}}');
INSERT INTO "people" VALUES('tg:7000001001','Tia','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{}}');
INSERT INTO "people" VALUES('tg:7000001002','Uma','town','{}','{"matched:films":"20270107-211339-f3115f","matched:town":"20270107-212050-202341","interview:town":{"asking":"B11"},"focus:town":{"question":"B11"},"place:town":{}}');
CREATE TABLE schedule_keepers (
    chat   TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (chat, person)
) WITHOUT ROWID;
INSERT INTO "schedule_keepers" VALUES('room:draft','local:ana');
INSERT INTO "schedule_keepers" VALUES('room:news','local:ana');
INSERT INTO "schedule_keepers" VALUES('tg:-1000000001005','tg:7000001001');
CREATE TABLE schedules (
    chat     TEXT NOT NULL,
    thread   INTEGER NOT NULL,  -- 0 outside forum topics
    kind     TEXT NOT NULL,
    title    TEXT NOT NULL,
    settings TEXT NOT NULL,     -- JSON
    PRIMARY KEY (chat, thread)
) WITHOUT ROWID;
INSERT INTO "schedules" VALUES('local:ana',0,'private','','{"shelf":"town","state":"running","weekday":6,"at":"09:00:00","zone":"Europe/London","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
INSERT INTO "schedules" VALUES('room:club',0,'group','club','{"shelf":"town","state":"running","weekday":5,"at":"10:00:00","zone":"Europe/Lisbon","wish":{"genres":["Mystery"],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":["mystery"]}');
INSERT INTO "schedules" VALUES('room:draft',0,'group','draft','{"shelf":"town","state":"draft","weekday":4,"at":"18:00:00","zone":"UTC","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
INSERT INTO "schedules" VALUES('room:news',0,'group','news','{"shelf":"town","state":"paused","weekday":null,"at":"18:30:00","zone":"America/New_York","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
INSERT INTO "schedules" VALUES('tg:-1000000001005',0,'channel','Film club','{"shelf":"town","state":"running","weekday":5,"at":"10:00:00","zone":"Europe/Lisbon","wish":{"genres":["Mystery"],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":["mystery"]}');
INSERT INTO "schedules" VALUES('tg:-1000000001006',0,'group','Film club','{"shelf":"town","state":"running","weekday":2,"at":"10:00:00","zone":"UTC","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
INSERT INTO "schedules" VALUES('tg:-1000000001007',0,'group','Film club','{"shelf":"town","state":"running","weekday":2,"at":"10:00:00","zone":"UTC","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
INSERT INTO "schedules" VALUES('tg:7000001002',0,'private','','{"shelf":"town","state":"running","weekday":4,"at":"09:00:00","zone":"Europe/London","wish":{"genres":[],"any_genres":[],"without_genres":[],"facets":[],"without_facets":[],"tags":[],"without_tags":[],"people":[],"any_people":[],"without_people":[],"year_from":null,"year_to":null,"min_length":null,"max_length":null,"like":[],"among":null,"no_sequels":false,"fame":null,"loved_by_raters":false,"no_series":false},"labels":[]}');
CREATE TABLE shares (
    share  TEXT PRIMARY KEY,
    person TEXT NOT NULL UNIQUE REFERENCES people ON DELETE CASCADE,
    invite TEXT UNIQUE  -- the secret in their link; NULL once revoked
) WITHOUT ROWID;
INSERT INTO "shares" VALUES('3302a7f915d03ab3','local:ben','8fea8e4c8ac451586378c83cfdb7262f');
INSERT INTO "shares" VALUES('50197d7228dc967b','local:ana','61ae3990cfc9e71db6c97a96cfac3934');
CREATE TABLE studies (
    person      TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf       TEXT NOT NULL,
    version     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    study       TEXT NOT NULL,  -- JSON
    PRIMARY KEY (person, shelf)
);
INSERT INTO "studies" VALUES('local:sam','town','20270107-212050-202341','2a4ba5cf6eacaec8','{"forest": {"features": [[0, 4, 0, 0, 0, 1, 0], [5, 2, 0, 0, 0, 0, 0], [5, 1, 0, 0, 0, 0, 0], [5, 1, 2, 0, 0, 0, 0], [5, 2, 3, 1, 0, 0, 0], [3, 1, 4, 0, 0, 0, 0], [4, 1, 6, 0, 1, 0, 0], [6, 1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0], [4, 0, 0, 0, 0, 0, 0], [4, 0, 4, 0, 0, 0, 0], [6, 1, 0, 1, 0, 0, 0], [6, 1, 0, 1, 0, 0, 0], [4, 0, 0, 0, 0, 0, 0], [3, 2, 4, 0, 0, 0, 0], [5, 0, 3, 0, 1, 0, 0], [5, 1, 5, 2, 0, 0, 0], [4, 1, 2, 0, 0, 0, 0], [4, 0, 0, 0, 2, 0, 0], [6, 2, 1, 1, 0, 0, 0], [5, 2, 0, 0, 0, 0, 0], [5, 2, 0, 0, 0, 0, 0], [4, 0, 1, 0, 0, 0, 0], [5, 1, 0, 1, 0, 0, 0], [6, 0, 1, 0, 1, 0, 0], [4, 1, 1, 0, 0, 0, 0], [3, 1, 1, 2, 0, 0, 0], [4, 0, 1, 0, 0, 0, 0], [5, 0, 0, 0, 0, 0, 0], [6, 0, 0, 0, 0, 0, 0], [4, 0, 0, 0, 0, 0, 0], [4, 0, 0, 0, 2, 0, 0], [6, 0, 1, 0, 0, 0, 0], [6, 1, 1, 1, 0, 0, 0], [4, 1, 0, 0, 0, 0, 0], [6, 1, 4, 0, 0, 0, 0], [5, 0, 4, 0, 0, 0, 0], [3, 1, 0, 0, 0, 0, 0], [4, 1, 0, 1, 0, 0, 0], [6, 0, 0, 0, 1, 0, 0], [4, 2, 0, 0, 0, 0, 0], [4, 0, 0, 0, 1, 0, 0], [6, 2, 1, 0, 1, 0, 0], [4, 0, 4, 0, 0, 0, 0], [5, 1, 0, 0, 0, 0, 0], [5, 2, 0, 0, 0, 0, 0], [5, 2, 0, 0, 0, 0, 0], [5, 0, 1, 0, 2, 0, 0], [4, 0, 4, 0, 1, 0, 0], [5, 2, 0, 0, 0, 0, 0]], "thresholds": [[2.9326372146606445, 0.07893749885261059, 3.361604928970337, -2.0, -2.0, 2.905770421028137, -2.0], [-0.7086085379123688, 0.8584510982036591, -2.0, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.128224730491638, 2.542693614959717, 3.350960373878479, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.1257234811782837, 0.662459671497345, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 0.8910081386566162, 0.07893749885261059, 3.0481340885162354, -2.0, -2.0, -2.0], [-1.0274999998509884, 2.913913369178772, -0.0007499996572732925, -2.0, 3.575391173362732, -2.0, -2.0], [-1.0274999998509884, 2.8736222982406616, 0.7264222800731659, -2.0, 3.0639615058898926, -2.0, -2.0], [-0.7086085379123688, 3.099721670150757, 2.8471263647079468, 2.937589406967163, -2.0, -2.0, -2.0], [2.9473387002944946, 2.6253987550735474, 3.312777519226074, -2.0, -2.0, -2.0, 3.524316430091858], [-1.0274999998509884, 3.361604928970337, 2.5982110500335693, -2.0, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.252277970314026, 0.07893749885261059, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.0940709114074707, -2.0, 2.8823622465133667, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.0626821517944336, 2.556094169616699, 2.74427592754364, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.2795134782791138, -2.0, -2.0, 3.442415952682495, -2.0, -2.0], [-1.0274999998509884, 0.6695250421762466, 0.07893749885261059, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.199462890625, 0.07893749885261059, -2.0, 2.959588050842285, -2.0, -2.0], [-0.7086085379123688, 3.0626821517944336, 0.7264222800731659, 0.610652282834053, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.1200727224349976, 0.6544683575630188, -2.0, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.312777519226074, -2.0, -2.0, 0.8788133263587952, -2.0, -2.0], [-0.7086085379123688, 0.8788133263587952, 2.9794936180114746, 2.935081720352173, -2.0, -2.0, -2.0], [-0.7086085379123688, 0.29340316355228424, 2.5639535188674927, -2.0, 3.2795134782791138, -2.0, -2.0], [-0.7086085379123688, 0.46517398953437805, 2.6042773723602295, -2.0, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.2795134782791138, 3.0058298110961914, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.1201930046081543, 2.7631272077560425, 2.957327127456665, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.2795134782791138, 3.0184048414230347, -2.0, 2.979027271270752, -2.0, -2.0], [-1.0274999998509884, 3.1189136505126953, 2.9102914333343506, 3.191524386405945, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.0468547344207764, 2.9366276264190674, 0.3471408039331436, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.274217963218689, 2.9102914333343506, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.2795134782791138, 2.6886144876480103, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.1479181051254272, -2.0, -2.0, 3.430321216583252, -2.0, -2.0], [-1.0274999998509884, 3.312777519226074, 2.633258104324341, -2.0, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.312777519226074, 2.6945422887802124, -2.0, 0.6774504035711288, -2.0, -2.0], [-0.7086085379123688, 3.312777519226074, 2.9102914333343506, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.0953502655029297, 2.9366276264190674, 2.937589406967163, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.099721670150757, -2.0, 3.086472511291504, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.1257234811782837, 0.07893749885261059, 3.312777519226074, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.287363290786743, 0.07893749885261059, -2.0, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.1245644092559814, -2.0, 3.178214907646179, -2.0, -2.0, -2.0], [-1.0274999998509884, 3.099721670150757, 2.7150611877441406, 2.9249472618103027, -2.0, -2.0, -2.0], [-0.7086085379123688, 3.312777519226074, 2.6314650774002075, -2.0, 3.0639615058898926, -2.0, -2.0], [-1.0274999998509884, 0.48852434754371643, 2.7150611877441406, -2.0, 3.5071706771850586, -2.0, -2.0], [-1.0274999998509884, 3.2795134782791138, 2.7150611877441406, -2.0, 3.099721670150757, -2.0, -2.0], [-0.7086085379123688, 0.8584510982036591, 2.9795429706573486, -2.0, 3.122573971748352, -2.0, -2.0], [-1.0274999998509884, 3.2609084844589233, 0.07893749885261059, -2.0, 3.527754306793213, -2.0, -2.0], [-0.7086085379123688, 3.0639615058898926, 2.7631272077560425, -2.0, -2.0, -2.0, -2.0], [-0.7086085379123688, 0.8584510982036591, -2.0, -2.0, 3.442415952682495, -2.0, -2.0], [-0.7086085379123688, 0.8584510982036591, 2.701843023300171, -2.0, 3.442415952682495, -2.0, -2.0], [-0.7086085379123688, 3.2609084844589233, 2.985841989517212, -2.0, 0.8584510982036591, -2.0, -2.0], [-1.0274999998509884, 3.3059682846069336, 0.07893749885261059, -2.0, 3.0583107471466064, -2.0, -2.0], [-0.7086085379123688, 0.48852434754371643, 2.7631272077560425, -2.0, -2.0, -2.0, -2.0]], "leaves": [[-1.3443011543580465, -1.3443011543580465, -1.470103199756335, -1.470103199756335, 1.2669340350798197, 1.379246181675366, -0.597429006711229, -0.597429006711229], [1.5818119325808118, 1.5818119325808118, 0.18049059760948982, 0.18049059760948982, -1.6806088442367222, -1.6806088442367222, -1.6806088442367222, -1.6806088442367222], [1.2203355608951478, 1.5029465733539489, -0.499182742976007, -0.499182742976007, -1.2494919453821485, -1.2494919453821485, -1.6141989577513236, -1.6141989577513236], [1.7442429725612916, 1.7442429725612916, -1.2348155042954854, -1.2348155042954854, -1.4179629406758718, -1.4179629406758718, -1.581686935964085, -1.581686935964085], [1.7673225923405065, -1.2959508406264442, 1.8064275163979755, 1.8064275163979755, -1.5775770500065789, -1.5775770500065789, -1.4562839886971886, -1.4562839886971886], [0.8486516851754415, 0.8486516851754415, 1.813289600468817, 0.9227259137800761, -1.5418263013873783, -1.5418263013873783, -1.3006232468381762, -1.3006232468381762], [1.6634238460234232, 1.6634238460234232, 0.7622189368047412, 0.20336893981411344, -1.5791023514100486, -1.5791023514100486, -1.3327268648242194, -1.3327268648242194], [0.9989960002047674, 1.728898615827636, -1.4467290065118246, -1.4467290065118246, -1.6623719951936178, -1.6623719951936178, -1.4184076807328636, -1.4184076807328636], [-1.325188519699233, -1.325188519699233, -1.6271998795208993, -1.6271998795208993, 1.996212599532945, 1.996212599532945, 0.8180638795334194, 0.4626665392092295], [1.3672844415146208, 1.3672844415146208, 0.40789139057908735, 0.40789139057908735, -1.255247793736912, -1.255247793736912, -1.6181635026420866, -1.6181635026420866], [2.2569341399839944, 2.2569341399839944, 1.5361451882691608, 1.5361451882691608, -1.6289498285426722, -1.6289498285426722, -1.3968933444647564, -1.3968933444647564], [2.169100565569741, 1.388850837804022, -0.9805120251008443, -0.9805120251008443, -1.4856358787843162, -1.4856358787843162, -1.4856358787843162, -1.4856358787843162], [2.352262569325311, 1.2698748567274638, -0.7930350563355854, -0.7930350563355854, -1.2649342372776973, -1.2649342372776973, -1.6639110604812812, -1.6639110604812812], [2.4078562536409924, 2.4078562536409924, -0.7000134310552052, 1.5393563270955888, -1.5524989387818744, -1.5524989387818744, -1.5524989387818744, -1.5524989387818744], [1.361366678561483, 1.361366678561483, 0.664830852832113, 0.664830852832113, -1.744682165128844, -1.744682165128844, -1.4215942907427985, -1.4215942907427985], [2.476404327012244, 2.476404327012244, 1.6299884059599463, 1.1190464366953092, -1.6887363216706683, -1.6887363216706683, -1.4208947100809646, -1.4208947100809646], [1.7903686570269721, 1.641424862401826, -0.9166332901943298, -0.9166332901943298, -1.5330159685441427, -1.5330159685441427, -1.520390482885497, -1.520390482885497], [1.7506989640097659, 1.7506989640097659, -1.227250155496907, -1.227250155496907, -1.6906273982354576, -1.6906273982354576, -1.6107312462159566, -1.6107312462159566], [2.3608471928607853, 2.3608471928607853, -0.327882816536086, 1.6162748911551066, -1.4475786945649558, -1.4475786945649558, -1.4475786945649558, -1.4475786945649558], [1.7258084074154003, -0.0373909494706563, 1.7384131475315463, 1.7384131475315463, -1.3369302373556866, -1.3369302373556866, -1.624725360955511, -1.624725360955511], [0.7211677013408572, 0.7211677013408572, 2.0577873765003116, 1.1877991204696987, -1.250572504741805, -1.250572504741805, -1.6961375257798603, -1.6961375257798603], [1.7799690599952422, 1.7799690599952422, 0.7121934977831779, 0.7121934977831779, -1.264815451843398, -1.264815451843398, -1.6319074055978229, -1.6319074055978229], [2.4213431356918247, 2.4213431356918247, 0.08397859663932356, 0.08397859663932356, -1.3355337219251382, -1.3355337219251382, -1.6880515570205357, -1.6880515570205357], [2.002220002668244, 1.9134078004530497, -0.23922759507383617, -0.23922759507383617, -1.4499912374949717, -1.4499912374949717, -1.9096806865362896, -1.9096806865362896], [2.3394415032166944, 2.3394415032166944, 1.680605862396104, 0.19467749166024195, -1.356350980344273, -1.356350980344273, -1.6601350726116273, -1.6601350726116273], [2.726546881454332, 1.6497473218611307, -1.3789543464543326, -1.3789543464543326, -1.3312650940247943, -1.3312650940247943, -1.5813601515122824, -1.5813601515122824], [2.051236303789275, 1.86078288938318, 0.4481551796197891, 0.4481551796197891, -1.4311435045230958, -1.4311435045230958, -1.8726582440075938, -1.8726582440075938], [2.367985186832292, 2.367985186832292, 0.8829862291549705, 0.8829862291549705, -1.318503467100007, -1.318503467100007, -1.6489272349271453, -1.6489272349271453], [1.9769354640018373, 1.9769354640018373, 0.7710587559711364, 0.7710587559711364, -1.313043185879314, -1.313043185879314, -1.799305361651239, -1.799305361651239], [2.7694409212895805, 2.7694409212895805, 1.09808298461623, 1.505434610304378, -1.6012092691092263, -1.6012092691092263, -1.6012092691092263, -1.6012092691092263], [2.3101228901318143, 2.3101228901318143, 0.7920901009014674, 0.7920901009014674, -1.407363869888442, -1.407363869888442, -1.6761551321971986, -1.6761551321971986], [2.140223357932908, 2.140223357932908, -0.38510385368551525, 0.18755039690978947, -1.4138260884331422, -1.4138260884331422, -1.781884485057422, -1.781884485057422], [2.2116855460973013, 2.2116855460973013, 0.49856800479548313, 0.49856800479548313, -1.3160834875586747, -1.3160834875586747, -1.5518965146371297, -1.5518965146371297], [1.3647671651745599, 1.8053316773621595, -1.20302609815484, -1.20302609815484, -1.5497494162548158, -1.5497494162548158, -1.7243733427354269, -1.7243733427354269], [2.544970784442765, 1.6924034846680502, -0.13414241799286433, -0.13414241799286433, -1.5984938336270194, -1.5984938336270194, -1.5984938336270194, -1.5984938336270194], [2.2907704623445633, 0.8950514772108621, -1.2325455368984313, -1.2325455368984313, -1.7109343033461348, -1.7109343033461348, -1.3555673084088735, -1.3555673084088735], [2.24061598167533, 2.24061598167533, 0.5377631722461608, 0.5377631722461608, -1.6944320331533234, -1.6944320331533234, -1.396282044904573, -1.396282044904573], [2.5576045321566716, 1.5835265410797936, -0.7777855928455079, -0.7777855928455079, -1.5096042668368637, -1.5096042668368637, -1.5096042668368637, -1.5096042668368637], [1.7702815272978374, 1.8492813259363172, -1.3036103985139298, -1.3036103985139298, -1.3316635179614265, -1.3316635179614265, -1.9753442853689194, -1.9753442853689194], [2.0436487176588605, 2.0436487176588605, 1.1688518611254628, 0.48520216132913313, -1.3924852869340354, -1.3924852869340354, -1.6531130494106385, -1.6531130494106385], [1.7210728743246624, 1.7210728743246624, 0.4880532799732118, -0.8697139046021868, -1.3325856028349845, -1.3325856028349845, -1.8384478245935745, -1.8384478245935745], [2.3483435405152187, 2.3483435405152187, 1.1848369998918782, -0.12092037073203499, -1.464305164558547, -1.464305164558547, -1.7991009177196593, -1.7991009177196593], [2.0256787602390562, 2.0256787602390562, 1.0680860259703227, 1.03162079836641, -1.4565841457673483, -1.4565841457673483, -1.7518365234136584, -1.7518365234136584], [2.0732456083808626, 2.0732456083808626, -0.5506091990641184, 1.0792209842375344, -1.713986100895064, -1.713986100895064, -1.449868482493219, -1.449868482493219], [1.098348313428107, 1.098348313428107, -0.5399646482297352, -0.5399646482297352, -1.412643385659747, -1.412643385659747, -1.8992426655122212, -1.8992426655122212], [2.101534549915601, 2.101534549915601, -1.0258434351001466, 1.5652925152154198, -1.7802205597903547, -1.7802205597903547, -1.7802205597903547, -1.7802205597903547], [2.0521725069779855, 2.0521725069779855, -0.8582075060833066, 1.5573448602642332, -1.2904989059482301, -1.2904989059482301, -1.9150823035410471, -1.9150823035410471], [2.199066239453497, 2.199066239453497, -0.3889583370515279, -0.31538524840559284, -1.4887423536607198, -1.4887423536607198, -1.792487981063979, -1.792487981063979], [2.6808707295429137, 2.6808707295429137, 1.1120935127375617, 0.4992063024214335, -1.7422661670143644, -1.7422661670143644, -1.4470115240131107, -1.4470115240131107], [1.9781592552151, 1.9781592552151, 0.44062513951994786, 0.44062513951994786, -1.4199077389069967, -1.4199077389069967, -1.909237704816319, -1.909237704816319]], "weight": 0.2441437325852664}, "best_signal": "stars", "correlation": 0.4635730321239632, "forecast": {"periods": [1705276800.0, 1710460800.0, 1715731200.0, 1723680000.0, 1731628800.0, 1739577600.0, 1747267200.0, 1752537600.0, 1757894400.0, 1763164800.0], "shares": [[0.1, 0.2, 0.2, 0.1, 0.0, 0.2, 0.2, 0.0], [0.1, 0.1, 0.2, 0.1, 0.1, 0.2, 0.1, 0.1], [0.2857142857142857, 0.14285714285714285, 0.0, 0.2857142857142857, 0.07142857142857142, 0.0, 0.14285714285714285, 0.07142857142857142], [0.0, 0.35714285714285715, 0.07142857142857142, 0.0, 0.07142857142857142, 0.07142857142857142, 0.35714285714285715, 0.07142857142857142], [0.14285714285714285, 0.07142857142857142, 0.14285714285714285, 0.14285714285714285, 0.14285714285714285, 0.14285714285714285, 0.07142857142857142, 0.14285714285714285], [0.0, 0.21428571428571427, 0.14285714285714285, 0.0, 0.14285714285714285, 0.14285714285714285, 0.21428571428571427, 0.14285714285714285], [0.25, 0.125, 0.0, 0.25, 0.125, 0.0, 0.125, 0.125], [0.1, 0.0, 0.2, 0.1, 0.2, 0.2, 0.0, 0.2], [0.2, 0.1, 0.1, 0.2, 0.1, 0.1, 0.1, 0.1], [0.125, 0.0, 0.0, 0.125, 0.375, 0.0, 0.0, 0.375]], "forecast": [0.13016809160312182, 0.07196801554665058, 0.1645784643519471, 0.13016809160312182, 0.13328542849828048, 0.1645784643519471, 0.07196801554665058, 0.13328542849828048], "forecasted": true}, "genres": ["Adventure", "Comedy", "Crime", "Fantasy", "Horror", "Mystery", "Romance", "Thriller"]}');
CREATE TABLE surveys (
    person             TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf              TEXT NOT NULL,
    offered_at         REAL NOT NULL,
    novelty            INTEGER NOT NULL,
    diversity          INTEGER NOT NULL,
    satisfaction       INTEGER NOT NULL,
    measured_diversity REAL NOT NULL,
    PRIMARY KEY (person, offered_at)
) WITHOUT ROWID;
INSERT INTO "surveys" VALUES('local:ben','town',1779969665.0,1,1,1,5.71428596973419189453e-01);
CREATE TABLE telegram_polls (
    id      TEXT PRIMARY KEY,
    chat    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    thread  INTEGER,
    key     TEXT NOT NULL,
    message INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "telegram_polls" VALUES('poll-closing','tg:-1000000001009','group',7,'0badcafe:1',1);
INSERT INTO "telegram_polls" VALUES('poll-open','tg:-1000000001003','group',NULL,'cca8560b:1',1);
INSERT INTO "telegram_polls" VALUES('poll-timed','tg:-1000000001004','group',7,'57707448:1',1);
CREATE TABLE undo_steps (
    step        INTEGER PRIMARY KEY,
    person      TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    description TEXT NOT NULL,
    preferences TEXT,           -- JSON, as they were; NULL if the step left them alone
    entries     TEXT NOT NULL   -- JSON: [shelf, item, the entry as it was or null]
);
INSERT INTO "undo_steps" VALUES(1,'local:ana','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(2,'local:ana','your 5★ for <b>The Salt Meridian</b> (1964)',NULL,'[["town", "B5", null]]');
INSERT INTO "undo_steps" VALUES(3,'local:ana','your 4½★ for <b>The Glass Orchard</b> (1968)',NULL,'[["town", "B9", null]]');
INSERT INTO "undo_steps" VALUES(4,'local:ana','your 4★ for <b>The Glass Meridian</b> (1972)',NULL,'[["town", "B13", null]]');
INSERT INTO "undo_steps" VALUES(5,'local:ana','your 4★ for <b>The Salt Harbour</b> (1961)',NULL,'[["town", "B2", null]]');
INSERT INTO "undo_steps" VALUES(6,'local:ana','your 5★ for <b>The Salt Causeway</b> (1965)',NULL,'[["town", "B6", null]]');
INSERT INTO "undo_steps" VALUES(7,'local:ana','your 2★ for <b>The Salt Ledger</b> (1962)',NULL,'[["town", "B3", null]]');
INSERT INTO "undo_steps" VALUES(8,'local:ana','your 1★ for <b>The Salt Almanac</b> (1966)',NULL,'[["town", "B7", null]]');
INSERT INTO "undo_steps" VALUES(9,'local:ana','your 2★ for <b>The Salt Lantern</b> (1963)',NULL,'[["town", "B4", null]]');
INSERT INTO "undo_steps" VALUES(10,'local:ana','your 1½★ for <b>The Salt Ferry</b> (1967)',NULL,'[["town", "B8", null]]');
INSERT INTO "undo_steps" VALUES(11,'local:ana','your 5★ for <b>The Winter Orchard</b> (1976)',NULL,'[["town", "B17", null]]');
INSERT INTO "undo_steps" VALUES(12,'local:ana','your 4★ for <b>The Glass Harbour</b> (1969)',NULL,'[["town", "B10", null]]');
INSERT INTO "undo_steps" VALUES(13,'local:ben','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(14,'local:ben','your 5★ for <b>The Salt Harbour</b> (1961)',NULL,'[["town", "B2", null]]');
INSERT INTO "undo_steps" VALUES(15,'local:ben','your 5★ for <b>The Glass Harbour</b> (1969)',NULL,'[["town", "B10", null]]');
INSERT INTO "undo_steps" VALUES(16,'local:ben','your 4★ for <b>The Glass Causeway</b> (1973)',NULL,'[["town", "B14", null]]');
INSERT INTO "undo_steps" VALUES(17,'local:ben','your 1★ for <b>The Salt Ledger</b> (1962)',NULL,'[["town", "B3", null]]');
INSERT INTO "undo_steps" VALUES(18,'local:ben','your 5★ for <b>The Winter Meridian</b> (1980)',NULL,'[["town", "B21", null]]');
INSERT INTO "undo_steps" VALUES(19,'local:ben','your 4★ for <b>The Copper Orchard</b> (1984)',NULL,'[["town", "B25", null]]');
INSERT INTO "undo_steps" VALUES(20,'local:cy','your 5★ for <b>The Salt Ledger</b> (1962)',NULL,'[["town", "B3", null]]');
INSERT INTO "undo_steps" VALUES(21,'local:cy','your 5★ for <b>The Salt Almanac</b> (1966)',NULL,'[["town", "B7", null]]');
INSERT INTO "undo_steps" VALUES(22,'local:cy','your 4★ for <b>The Salt Lantern</b> (1963)',NULL,'[["town", "B4", null]]');
INSERT INTO "undo_steps" VALUES(23,'local:cy','your 2★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(24,'local:ana','saving <b>The Copper Causeway</b> (1989)',NULL,'[["town", "B30", null]]');
INSERT INTO "undo_steps" VALUES(25,'local:ana','dismissing <b>The Copper Almanac</b> (1990)',NULL,'[["town", "B31", null]]');
INSERT INTO "undo_steps" VALUES(26,'local:ana','your mark on <b>The Hollow Orchard</b> (1992)',NULL,'[["town", "B33", null]]');
INSERT INTO "undo_steps" VALUES(27,'local:ana','marking <b>The Hollow Harbour</b> (1993) as read',NULL,'[["town", "B34", null]]');
INSERT INTO "undo_steps" VALUES(28,'local:ana','your answer about <b>The Hollow Ledger</b> (1994)',NULL,'[["town", "B35", null]]');
INSERT INTO "undo_steps" VALUES(29,'local:ana','setting aside <b>The Glass Meridian</b> (1972)',NULL,'[["town", "B13", ["town", "B13", "The Glass Meridian", 1972, "Oda Brenner", null, null, 4.0, 1779969605.0, 1, null, 0, 0, 0, null]]]');
INSERT INTO "undo_steps" VALUES(30,'local:ana','asking for less romance','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":[],"ignored_signals":[],"elements":[],"followed":[]}','[]');
INSERT INTO "undo_steps" VALUES(31,'local:ana','ignoring critics','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":["Romance"],"ignored_signals":[],"elements":[],"followed":[]}','[]');
INSERT INTO "undo_steps" VALUES(32,'local:ana','your review of <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", ["town", "B1", "The Salt Orchard", 1960, "Mira Okonkwo", null, null, 5.0, 1779969602.0, 1, null, 0, 0, 0, null]]]');
INSERT INTO "undo_steps" VALUES(33,'local:ana','your 4½★ for <b>Heat</b> (1995)',NULL,'[["films", "tt0113277", null]]');
INSERT INTO "undo_steps" VALUES(34,'local:ana','your 3★ for <b>The Hunger Games</b> (2008)',NULL,'[["books", "bk-the-hunger-games", null]]');
INSERT INTO "undo_steps" VALUES(35,'local:ana','importing your table',NULL,'[["town", "?810428b076f64b30", null], ["town", "?bb88e3eafc9112b0", null]]');
INSERT INTO "undo_steps" VALUES(36,'local:ana','following Solar Dormouse','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":[],"followed":[]}','[]');
INSERT INTO "undo_steps" VALUES(37,'local:ben','following Saffron Bunting','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":[],"ignored_signals":[],"elements":[],"followed":[]}','[]');
INSERT INTO "undo_steps" VALUES(38,'local:pia','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(39,'local:pia','your 4★ for <b>The Salt Harbour</b> (1961)',NULL,'[["town", "B2", null]]');
INSERT INTO "undo_steps" VALUES(40,'local:pia','your 2★ for <b>The Salt Ledger</b> (1962)',NULL,'[["town", "B3", null]]');
INSERT INTO "undo_steps" VALUES(41,'local:pia','following Citrine Dragonfly','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":[],"ignored_signals":[],"elements":[],"followed":[]}','[]');
INSERT INTO "undo_steps" VALUES(42,'local:pia','your change of settings','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":[],"fewer_genres":[],"ignored_signals":[],"elements":[],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(43,'local:pia','your change of settings','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":[],"ignored_signals":[],"elements":[],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(44,'local:pia','asking for less romance','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":[],"ignored_signals":[],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(45,'local:pia','ignoring critics','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":[],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(46,'local:pia','your change of settings','{"list_length":7,"explanation_length":3,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(47,'local:pia','your change of settings','{"list_length":7,"explanation_length":1,"variety":"balanced","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(48,'local:pia','your change of settings','{"list_length":7,"explanation_length":1,"variety":"bolder","fame":"mixed","method":"docent","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(49,'local:pia','your change of settings','{"list_length":7,"explanation_length":1,"variety":"bolder","fame":"obscure","method":"docent","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(50,'local:pia','your change of settings','{"list_length":7,"explanation_length":1,"variety":"bolder","fame":"obscure","method":"movietweeters","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(51,'local:pia','your change of settings','{"list_length":3,"explanation_length":1,"variety":"bolder","fame":"obscure","method":"movietweeters","blocked_genres":["Horror"],"fewer_genres":["Romance"],"ignored_signals":["critics"],"elements":["pace"],"followed":[["town","91b960bffbd423d9"]]}','[]');
INSERT INTO "undo_steps" VALUES(52,'local:ivy','your 4★ for <b>The Glass Ledger</b> (1970)',NULL,'[["town", "B11", null]]');
INSERT INTO "undo_steps" VALUES(53,'local:ivy','your 5★ for <b>The Salt Meridian</b> (1964)',NULL,'[["town", "B5", null]]');
INSERT INTO "undo_steps" VALUES(54,'local:rex','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(55,'local:ned','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(56,'local:noa','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(57,'local:flo','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(58,'local:cal','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(59,'local:cal','your 4★ for <b>The Salt Harbour</b> (1961)',NULL,'[["town", "B2", null]]');
INSERT INTO "undo_steps" VALUES(60,'local:mo','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(61,'local:wes','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(62,'local:fay','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(63,'local:sam','importing your table',NULL,'[["town", "B50", null], ["town", "B49", null], ["town", "B57", null], ["town", "B27", null], ["town", "B3", null], ["town", "B17", null], ["town", "B33", null], ["town", "B32", null], ["town", "B26", null], ["town", "B51", null], ["town", "B54", null], ["town", "B20", null], ["town", "B31", null], ["town", "B23", null], ["town", "B38", null], ["town", "B14", null], ["town", "B58", null], ["town", "B9", null], ["town", "B19", null], ["town", "B47", null], ["town", "B7", null], ["town", "B40", null], ["town", "B59", null], ["town", "B35", null], ["town", "B39", null], ["town", "B10", null], ["town", "B53", null], ["town", "B44", null], ["town", "B5", null], ["town", "B22", null], ["town", "B52", null], ["town", "B37", null], ["town", "B55", null], ["town", "B63", null], ["town", "B11", null], ["town", "B64", null], ["town", "B21", null], ["town", "B48", null], ["town", "B18", null], ["town", "B16", null], ["town", "B15", null], ["town", "B42", null], ["town", "B45", null], ["town", "B2", null], ["town", "B56", null], ["town", "B1", null], ["town", "B60", null], ["town", "B13", null], ["town", "B46", null], ["town", "B43", null], ["town", "B8", null], ["town", "B6", null], ["town", "B4", null], ["town", "B62", null], ["town", "B28", null], ["town", "B12", null]]');
INSERT INTO "undo_steps" VALUES(64,'tg:7000001001','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
INSERT INTO "undo_steps" VALUES(65,'tg:7000001002','your 5★ for <b>The Salt Orchard</b> (1960)',NULL,'[["town", "B1", null]]');
CREATE INDEX undo_steps_by_person ON undo_steps (person, step);
CREATE INDEX alarms_by_time ON alarms (due);
CREATE INDEX follows_by_share ON follows (share);
COMMIT;
PRAGMA user_version = 3;
PRAGMA journal_mode = WAL;
