-- The last of the work board's events that has been dealt with. `course` names the board and the chat.
CREATE TABLE board_cursor (course TEXT PRIMARY KEY, seq INTEGER NOT NULL, time TEXT NOT NULL);
