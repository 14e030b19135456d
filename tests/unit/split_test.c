/* The statement splitter. */
#include "grammar/split.h"

#include "grammar/lexer.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

static const struct example {
    const char *text;
    enum split_state state;
    size_t start; /* not looked at unless there is a token */
    size_t end;
} examples[] = {
    { "", SPLIT_EMPTY, 0, 0 },
    { " -- a; b", SPLIT_EMPTY, 0, 8 },
    { "/* ; */ /***/\n", SPLIT_EMPTY, 0, 14 },
    { "/*/ ;", SPLIT_COMMENT, 0, 5 },
    { " ;;", SPLIT_COMPLETE, 1, 2 },
    { "--\n a; b;", SPLIT_COMPLETE, 4, 6 },
    { " -", SPLIT_STATEMENT, 1, 2 },
    { " -;", SPLIT_COMPLETE, 1, 3 },
    { " /-- ;", SPLIT_STATEMENT, 1, 6 },
    { "-/* ; */;", SPLIT_COMPLETE, 0, 9 },
    { "a 'it''s;", SPLIT_QUOTE, 0, 9 },
    { " \"a;'--\";", SPLIT_COMPLETE, 1, 9 },
    { "a '/*' -- '\n;", SPLIT_COMPLETE, 0, 13 },
};

static void check(const struct example *example, enum split_state state, const struct split *split)
{
    CU_ASSERT_EQUAL(state, example->state);
    CU_ASSERT_EQUAL(split->end, example->end);
    if (state != SPLIT_EMPTY && state != SPLIT_COMMENT)
        CU_ASSERT_EQUAL(split->start, example->start);
}

static void text_may_be_cut_anywhere(void)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        size_t length = strlen(examples[i].text);
        for (size_t cut = 0; cut <= length; cut++) {
            struct split split = { 0 };
            split_statement(examples[i].text, cut, &split);
            check(&examples[i], split_statement(examples[i].text, length, &split), &split);
        }
    }
}

static void text_may_come_a_byte_at_a_time(void)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct split split = { 0 };
        enum split_state state = SPLIT_EMPTY;
        for (size_t length = 0; length <= strlen(examples[i].text); length++)
            state = split_statement(examples[i].text, length, &split);
        check(&examples[i], state, &split);
    }
}

/* Each is one statement, which ends with its last byte. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const whole_statements[] = {
    /* With no body. */
    "BEGIN;",
    "begin work;",
    "BEGIN WROK;",
    "BEGIN /* c */ TRANSACTION READ ONLY;",
    "BEGIN, READ WRITE;",
    "BEGIN ISOLATION LEVEL SERIALIZABLE;",
    "BEGIN DIAGNOSTICS SIZE 5;",
    "BEGIN IMMEDIATE TRANSACTION;",
    "BEGIN NOT DEFERRABLE;",
    "END;",
    "CREATE TABLE trigger (begin INT, loop INT);",
    "CREATE OR REPLACE VIEW function AS SELECT 1 begin FROM t;",
    "ALTER TABLE event ADD begin INT LOCATION $DATA01;",
    "DROP TRIGGER IF EXISTS begin;",
    "SELECT a$b$c, $1, $2$, name'\\' FROM t WHERE s LIKE 'a' ESCAPE'\\';",
    "PREPARE begin FROM SELECT * FROM loop x;",
    "PREPARE p AS DELETE FROM loop x;",
    "EXPLAIN loop;",
    "EXPLAIN delimiter;",
    "REPEAT 3;",
    "SH kill $$;",
    "COPY t TO STDOUT;",
    /* SQL/MX */
    "BEGIN INSERT INTO t VALUES (1); IF :a > 1 THEN SET :b = 2; ELSE DELETE FROM t; END IF; DELETE FROM t; "
    "END;",
    "IF a THEN IF b THEN DELETE FROM t; END IF; ELSEIF c THEN DELETE FROM t; END IF;",
    "IF a = CASE WHEN b THEN 1 END THEN BEGIN DELETE FROM t; END; DELETE FROM t; END IF;",
    "PREPARE \"p\" FROM BEGIN DELETE FROM t; DELETE FROM t; END;",
    "BEGIN END;",
    "BEGIN NULL; DELETE FROM t; END;",
    "CREATE TRIGGER g AFTER UPDATE OF (begin) ON t FOR EACH ROW UPDATE u SET begin = IF(n.begin, 1, 2);",
    "CREATE TRIGGER g AFTER DELETE ON t BEGIN ATOMIC DELETE FROM u; DELETE FROM v; END;",
    /* SQLite */
    "create temp trigger if not exists g after update of begin, a on t when case a when 1 then 1 end begin\n"
    "update u set end = case when a then 1 end; select begin, a as begin from t order by end; -- ; end;\n"
    "insert into u (begin) values ('; end;'); end;",
    "EXPLAIN QUERY PLAN CREATE TRIGGER g INSTEAD OF DELETE ON v BEGIN SELECT 1;SELECT 2;END/**/;",
    /* PostgreSQL */
    "DO $$BEGIN DELETE FROM t; END$$;",
    "DO $$$$;",
    "DO $a$ $$; $b$; $ab$; $A$; ' $a$;",
    "SELECT $a$a$; $a$b$, $$;$$b$;",
    "CREATE FUNCTION f(begin int) RETURNS trigger AS $é$ BEGIN DELETE FROM t; $é$ LANGUAGE plpgsql;",
    "CREATE OR REPLACE PROCEDURE p() SET search_path = s BEGIN ATOMIC SELECT $$; END; $$; SELECT a # b; END;",
    "CREATE FUNCTION f() RETURNS int RETURN CASE WHEN a THEN 1 END;",
    "CREATE CONSTRAINT TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();",
    "CREATE RULE r AS ON INSERT TO t DO ALSO (INSERT INTO u VALUES (1); DELETE FROM u;);",
    "INSERT INTO t VALUES (E'a\\'; DELETE FROM t; '' \\'; \\\\');",
    "COPY t (a, b) FROM stdin;\n1\tit's; DELETE FROM t;\n\\.\r\n",
    /* MySQL */
    "CREATE DEFINER=`root`@`%` PROCEDURE `it's`() l: BEGIN # don't\n"
    "DECLARE begin INT; DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;\n"
    "IF EXISTS (SELECT 1) THEN BEGIN DROP TABLE IF EXISTS u; END; END IF;\n"
    "w: WHILE a DO SET a = 1; END WHILE w; REPEAT SET a = 1; UNTIL a END REPEAT; LOOP LEAVE l; END LOOP;\n"
    "CASE a WHEN 1 THEN SELECT 1; END CASE; FOR i IN 1..2 DO SELECT 1; END FOR; DELETE FROM t; END l;",
    "CREATE FUNCTION f() RETURNS TEXT CHARACTER SET utf8 BEGIN RETURN 'a'; END;",
    "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF NEW.a THEN SET NEW.a = IF(a, 1, 2); DELETE FROM u; "
    "END IF;",
    "CREATE PROCEDURE p() REPEAT DELETE FROM t; UNTIL a END REPEAT;",
    "ALTER EVENT e DO BEGIN DELETE FROM t; DELETE FROM u; END;",
    "BEGIN NOT ATOMIC DELETE FROM t; DELETE FROM u; END;",
    "DELIMITER $$\nCREATE PROCEDURE p() BEGIN SELECT 'it\\'s'; END$$\nDELETE FROM t$$\n delimiter ;\n",
    "DELIMITER ;;\nDELETE FROM t;;\nDELIMITER ;\r\n",
    "DELIMITER ;\n",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static void a_body_is_part_of_its_statement(void)
{
    for (size_t i = 0; i < COUNT_OF(whole_statements); i++) {
        char text[1024];
        size_t length = (size_t)snprintf(text, sizeof text, "%sDELETE FROM t; END;", whole_statements[i]);
        struct split at_once = { 0 };
        struct split by_bytes = { 0 };
        for (size_t cut = 0; cut <= length; cut++)
            split_statement(text, cut, &by_bytes);
        bool is_right = split_statement(text, length, &at_once) == SPLIT_COMPLETE &&
                        at_once.end == strlen(whole_statements[i]) && by_bytes.end == at_once.end;
        if (!is_right)
            printf("# cut after: %.*s\n", (int)at_once.end, text);
        CU_ASSERT(is_right);
    }
}

static void no_depth_ends_a_body_early(void)
{
    static const char *const nestings[][2] = { { "BEGIN ", "END; " },
                                               { "IF a THEN ", "END IF; " },
                                               { "(", ");" } };
    for (size_t i = 0; i < COUNT_OF(nestings); i++) {
        for (int depth = 1; depth < 300; depth++) {
            char text[16384];
            char *end = stpcpy(text, "CREATE PROCEDURE p() ");
            for (int level = 0; level < 2 * depth - 1; level++)
                end = stpcpy(stpcpy(end, nestings[i][level >= depth]), "CALL q; ");
            struct split split = { 0 };
            CU_ASSERT_EQUAL(split_statement(text, (size_t)(end - text), &split), SPLIT_STATEMENT);
        }
    }
}

/* What the splitter should say, worked out from the lexer's tokens. */
static struct example lex(const char *text, int length)
{
    struct lexer lexer = { text, 0, length };
    struct token token = lexer_next(&lexer, 0);
    struct example found = { text, SPLIT_EMPTY, (size_t)token.span.offset, (size_t)length };
    for (; token.kind != TOKEN_FINISH; token = lexer_next(&lexer, 0)) {
        char first = text[token.span.offset];
        if (first == ';')
            return (struct example){ text, SPLIT_COMPLETE, found.start, (size_t)lexer.position };
        found.state = SPLIT_STATEMENT;
        if (token.kind == TOKEN_UNCLOSED)
            found.state = first == '/' ? SPLIT_COMMENT : SPLIT_QUOTE;
    }
    return found;
}

static void a_nul_does_not_end_a_word(void)
{
    static const char text[] = "DELIMITER //\nDELIMITER\0;\n";
    struct split split = { 0 };
    CU_ASSERT_EQUAL(split_statement(text, sizeof text - 1, &split), SPLIT_STATEMENT);
}

static void every_short_text_splits_as_it_lexes(void)
{
    static const char alphabet[] = "-/*'\";\nx";
    enum {
        LENGTH = 5
    };
    for (unsigned number = 0; number < 1U << (3 * LENGTH); number++) {
        char text[LENGTH];
        for (int i = 0; i < LENGTH; i++)
            text[i] = alphabet[number >> (3 * i) & 7];
        struct example expected = lex(text, LENGTH);
        struct split split = { 0 };
        check(&expected, split_statement(text, LENGTH, &split), &split);
    }
}

UNIT_SUITE(UNIT_CASE(text_may_be_cut_anywhere), UNIT_CASE(text_may_come_a_byte_at_a_time),
           UNIT_CASE(a_body_is_part_of_its_statement), UNIT_CASE(no_depth_ends_a_body_early),
           UNIT_CASE(a_nul_does_not_end_a_word), UNIT_CASE(every_short_text_splits_as_it_lexes))
