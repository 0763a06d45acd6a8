"""The words from which questions draw their data."""

_NOUNS = """
ant bee cat cow dog eel elk fig fox hen jam oak owl pig yak
bean bear corn crab deer duck fern frog goat kiwi lamb lime mole pear plum rice seal swan wolf
apple camel goose horse lemon mango melon olive otter peach robin sheep tiger whale zebra
badger banana beaver carrot cherry donkey falcon lizard rabbit salmon tomato walnut
apricot cabbage dolphin giraffe leopard penguin pumpkin spinach
antelope broccoli cucumber elephant hedgehog squirrel
"""


def of_length(*lengths: int) -> list[str]:
    return [word for word in _NOUNS.split() if len(word) in lengths]
