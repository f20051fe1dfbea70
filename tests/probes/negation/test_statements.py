import pytest

from fologic.probes.negation.statements import is_english, obstacle

CASES = {
    None: """A man sleeps.|Two dogs play.|She left|They're out.|The boy fell down.|No one is here.
        |No dogs are out.|Mr. Li is 1.8 m tall.|J. K. Li is ill.|The U.S. team is winning.
        |He wears No. 5 and is fast.|The dog is moving .|It is over!|He said "stop."|So few are.
        |Today the shop is shut.|Peter the Great is dead.|Play time is over.|Use of it is rare.
        |All the men are wet.|If it rains, we are wet.|Riding a bike is fun.|Andy is here.
        |Well water is cold.|桌上有水果。|Кошка спит.""",
    "not_sentences": "A man sleeping.|Two men riding bikes.|The red car|Is it?|n/a||.|他来了吗？",
    "several_sentences": """The dog is moving. The dog is brown.|it is wet . it is cold .
        |It is wet.It is cold.|It is wet! Run.|It is wet; it is cold.|It is "wet." So is he.
        |He is in the U.S. She is not.|It is 1990. Smith is ill.|他来了。她走了。|वह आया। वह गई।""",
    "imperatives": """Close the door.|Do not go if it is dark.|Don’t be late.|Please sit.
        |Let's see what is there.|Unlock the door that is red.|If it is wet, stay at home.
        |Just take what is yours.|Go to where it is warm.|Visit the Louvre, which is big.""",
    "openers": """Yes, it is red.|yeah it is red|No, it is red.|No , it is red .|no it is not
        |Well, he is ill.|But he is ill.|However, he is ill.|"Oh, he is ill."|Of course, it is.""",
}


@pytest.mark.parametrize("reason", CASES)
def test_what_keeps_a_prefix_from_denying_a_text(reason):
    texts = [text.strip() for text in CASES[reason].split("|")]
    assert {text: obstacle(text) for text in texts} == dict.fromkeys(texts, reason)


@pytest.mark.parametrize(
    "text, parse, reason",
    [
        ("The red car", "(ROOT (S (NP ...", None),
        ("The red car", "( (S\n (NP ...", None),
        ("A man sleeps.", "(ROOT (SQ (NP ...", "not_sentences"),
        ("A man sleeps.", "sentence2_parse", None),
        ("A man sleeps.", "( ( A man ) ( sleeps . ) )", None),
        ("A man sleeps. He snores.", "(ROOT (S (NP ...", "several_sentences"),
        ("Boil eggs.", "(ROOT (S (VP (VB Boil) ...", "not_sentences"),
    ],
)
def test_a_parse_decides_only_if_it_is_a_tree(text, parse, reason):
    assert obstacle(text, parse) == reason


def test_english_is_told_from_its_neighbours():
    assert is_english(["A man is riding a horse on the beach."])
    assert not is_english(["De kat is in de tuin.", "Er was am Haus.", "No va a casa."])
