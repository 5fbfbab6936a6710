"""Stable pseudonyms for raters, who are real people and are never shown by their own names."""

from hashlib import blake2b

_ADJECTIVE_TEXT = """
    Agile Alpine Amber Amiable Arctic Ashen Auburn Autumn Azure Balmy Blithe Bold Bonny Brave
    Breezy Bright Brisk Bronze Calm Candid Cedar Cheery Cherry Chestnut Cinnamon Citrine Clever
    Cloudy Coastal Cobalt Copper Coral Cosmic Cosy Crimson Crystal Curious Dapper Dappled Daring
    Dawn Deft Desert Dewy Dreamy Eager Early Earnest Elegant Ember Emerald Evening Fabled Fearless
    Fern Festive Fleet Forest Frosty Gallant Garnet Genial Gentle Gilded Glad Gleaming Golden
    Graceful Happy Harbour Hardy Harvest Hazel Hearty Heather Highland Honest Hopeful Indigo Island
    Ivory Jade Jasper Jaunty Jolly Jovial Juniper Keen Kindly Laurel Lavender Lemon Lilac Linden
    Lively Lofty Loyal Lucky Lunar Maple Marble Meadow Mellow Merry Midnight Mint Misty Modest
    Moonlit Morning Mossy Nimble Noble Northern Ochre Olive Onyx Opal Orchard Patient Pearl Pewter
    Placid Plucky Plum Polar Prairie Quick Quiet Radiant Rambling River Rosy Roving Rowan Ruby
    Russet Rustic Saffron Sage Sandy Sapphire Scarlet Serene Sienna Silken Silver Slate Snowy Solar
    Spirited Spring Spruce Starry Steady Stellar Summer Sunlit Sunny Tawny Thistle Tidal Topaz
    Tranquil Trusty Twilight Umber Valiant Velvet Verdant Violet Vivid Willow Winter Wise Witty
"""
_ANIMAL_TEXT = """
    Albatross Alpaca Antelope Auk Avocet Badger Bison Bittern Bluebird Bobcat Bunting Caribou
    Chamois Cheetah Chipmunk Cicada Condor Cormorant Coyote Crane Cricket Curlew Cygnet Deer Dingo
    Dipper Dolphin Dormouse Dove Dragonfly Dunlin Eagle Egret Eider Eland Elk Ermine Falcon Fawn
    Fennec Finch Firefly Flamingo Fox Fulmar Gannet Gazelle Gecko Giraffe Godwit Goldcrest
    Goldfinch Goshawk Grebe Guillemot Gull Hare Harrier Hawk Hedgehog Heron Hoopoe Hornbill Ibex
    Ibis Iguana Impala Jackdaw Jaguar Jay Kestrel Kingbird Kite Kittiwake Koala Kudu Lapwing Lark
    Lemur Leopard Linnet Lion Llama Lorikeet Lynx Lyrebird Macaw Magpie Mallard Manatee Marlin
    Marmot Marten Meerkat Merlin Mongoose Moose Mustang Narwhal Newt Nightjar Nuthatch Ocelot Okapi
    Orca Oriole Oryx Osprey Otter Owl Panda Pangolin Panther Parakeet Partridge Pelican Penguin
    Peregrine Petrel Pheasant Pika Pintail Pipit Platypus Plover Pony Porpoise Puffin Puma Quail
    Quetzal Quokka Raven Redstart Redwing Reindeer Robin Rook Salmon Sandpiper Seahorse Seal Serval
    Siskin Skylark Sparrow Spoonbill Squirrel Starling Stork Sunbird Swallow Swan Swift Tanager
    Tapir Tern Tiger Tortoise Toucan Turtle Wagtail Wallaby Warbler Waxwing Wolf Wombat Wren Zebra
"""
_ADJECTIVES, _ANIMALS = _ADJECTIVE_TEXT.split(), _ANIMAL_TEXT.split()


def make_pseudonym(rater_id: str) -> str:
    """Hash `rater_id` to a name such as "Amber Heron". Editing a word list changes every name."""
    hash_value = int.from_bytes(blake2b(rater_id.encode(), digest_size=8).digest())
    quotient, adjective_index = divmod(hash_value, len(_ADJECTIVES))
    return f"{_ADJECTIVES[adjective_index]} {_ANIMALS[quotient % len(_ANIMALS)]}"
