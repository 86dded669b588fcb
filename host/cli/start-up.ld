SECTIONS { .text.start-up : {
} } INSERT BEFORE .text;
