// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * An interface with DCB, pause settings and a pluggable module, which no virtual one has. It drops
 * what it sends. "ip link add NAME type testnic" makes one, with these files in debugfs's
 * testnic/NAME:
 *
 *   memory  the module's lower half page, and then each upper one. With none written, it is absent
 *   reads   a line "PAGE OFFSET LENGTH" for each read of the module. Writing empties it
 *   down    the extended state of a link with no carrier, and down_detail its substate
 *   fec_bits, fec_bin_N  the corrected bits, and the codewords that had N bad symbols
 *
 * It has no operation that writes to the module, so the kernel refuses that.
 */
#include <linux/debugfs.h>
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>
#include <net/dcbnl.h>
#include <net/rtnetlink.h>

#define HALF_PAGE 128
#define PAGES 256
#define I2C_ADDRESS 0x50
#define FEC_BINS 16

struct testnic {
	struct dentry *directory;
	struct ieee_pfc pfc;
	struct ethtool_pauseparam pause;
	u8 down, down_detail;
	u64 fec_bits, fec_bins[FEC_BINS];

	struct mutex lock; /* for the rest */
	u8 memory[HALF_PAGE * (1 + PAGES)];
	char reads[16384];
	size_t reads_length;
};

static struct dentry *root;

static int get_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct testnic *nic = netdev_priv(netdev);

	*pfc = nic->pfc;
	pfc->pfc_cap = IEEE_8021QAZ_MAX_TCS;
	return 0;
}

static int set_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct testnic *nic = netdev_priv(netdev);

	nic->pfc = *pfc;
	return 0;
}

static u8 get_dcbx(struct net_device *netdev)
{
	return DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE;
}

/* The kernel keeps the app table itself. */
static const struct dcbnl_rtnl_ops dcb_ops = {
	.ieee_getpfc = get_pfc,
	.ieee_setpfc = set_pfc,
	.getdcbx = get_dcbx,
};

static void get_pause(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	struct testnic *nic = netdev_priv(netdev);

	pause->autoneg = nic->pause.autoneg;
	pause->rx_pause = nic->pause.rx_pause;
	pause->tx_pause = nic->pause.tx_pause;
}

static int set_pause(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	struct testnic *nic = netdev_priv(netdev);

	nic->pause = *pause;
	return 0;
}

/* The kernel has checked that the range lies in one half page. */
static int read_module(struct net_device *netdev, const struct ethtool_module_eeprom *range,
		       struct netlink_ext_ack *extack)
{
	struct testnic *nic = netdev_priv(netdev);
	size_t start = range->offset + (range->offset < HALF_PAGE ? 0 : range->page * HALF_PAGE);
	int result = -EIO;

	mutex_lock(&nic->lock);
	nic->reads_length +=
		scnprintf(nic->reads + nic->reads_length, sizeof(nic->reads) - nic->reads_length,
			  "%u %u %u\n", range->page, range->offset, range->length);
	if (nic->memory[0] && range->i2c_address == I2C_ADDRESS && !range->bank) {
		memcpy(range->data, nic->memory + start, range->length);
		result = range->length;
	}
	mutex_unlock(&nic->lock);
	return result;
}

static int get_down_reason(struct net_device *netdev, struct ethtool_link_ext_state_info *reason)
{
	struct testnic *nic = netdev_priv(netdev);

	reason->link_ext_state = nic->down;
	reason->__link_ext_substate = nic->down_detail;
	return 0;
}

static int get_fec(struct net_device *netdev, struct ethtool_fecparam *fec)
{
	fec->fec = fec->active_fec = ETHTOOL_FEC_RS;
	return 0;
}

#ifdef ETHTOOL_FEC_HIST_MAX
static void get_fec_counts(struct net_device *netdev, struct ethtool_fec_stats *counts,
			   struct ethtool_fec_hist *histogram)
{
	static struct ethtool_fec_hist_range ranges[FEC_BINS + 1];
	struct testnic *nic = netdev_priv(netdev);

	counts->corrected_bits.total = nic->fec_bits;
	for (int i = 0; i < FEC_BINS; i++) {
		ranges[i].low = ranges[i].high = i;
		histogram->values[i].sum = nic->fec_bins[i];
	}
	histogram->ranges = ranges;
}
#else
static void get_fec_counts(struct net_device *netdev, struct ethtool_fec_stats *counts)
{
	struct testnic *nic = netdev_priv(netdev);

	counts->corrected_bits.total = nic->fec_bits;
}
#endif

static const struct ethtool_ops ethtool_ops = {
	.get_link_ext_state = get_down_reason,
	.get_fecparam = get_fec,
	.get_fec_stats = get_fec_counts,
	.get_link = ethtool_op_get_link,
	.get_pauseparam = get_pause,
	.set_pauseparam = set_pause,
	.get_module_eeprom_by_page = read_module,
};

static ssize_t write_memory(struct file *file, const char __user *data, size_t size, loff_t *offset)
{
	struct testnic *nic = file->private_data;
	ssize_t result;

	mutex_lock(&nic->lock);
	if (!*offset)
		memset(nic->memory, 0, sizeof(nic->memory));
	result = simple_write_to_buffer(nic->memory, sizeof(nic->memory), offset, data, size);
	mutex_unlock(&nic->lock);
	return result ? result : -ENOSPC;
}

static const struct file_operations memory_ops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = write_memory,
	.llseek = default_llseek,
};

static ssize_t show_reads(struct file *file, char __user *data, size_t size, loff_t *offset)
{
	struct testnic *nic = file->private_data;
	ssize_t result;

	mutex_lock(&nic->lock);
	result = simple_read_from_buffer(data, size, offset, nic->reads, nic->reads_length);
	mutex_unlock(&nic->lock);
	return result;
}

static ssize_t forget_reads(struct file *file, const char __user *data, size_t size, loff_t *offset)
{
	struct testnic *nic = file->private_data;

	mutex_lock(&nic->lock);
	nic->reads_length = 0;
	mutex_unlock(&nic->lock);
	return size;
}

static const struct file_operations reads_ops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = show_reads,
	.write = forget_reads,
};

static int add_files(struct net_device *netdev)
{
	struct testnic *nic = netdev_priv(netdev);

	mutex_init(&nic->lock);
	nic->directory = debugfs_create_dir(netdev->name, root);
	debugfs_create_file("memory", 0200, nic->directory, nic, &memory_ops);
	debugfs_create_file("reads", 0600, nic->directory, nic, &reads_ops);
	debugfs_create_u8("down", 0600, nic->directory, &nic->down);
	debugfs_create_u8("down_detail", 0600, nic->directory, &nic->down_detail);
	debugfs_create_u64("fec_bits", 0600, nic->directory, &nic->fec_bits);
	for (int i = 0; i < FEC_BINS; i++) {
		char name[32];

		snprintf(name, sizeof(name), "fec_bin_%d", i);
		debugfs_create_u64(name, 0600, nic->directory, &nic->fec_bins[i]);
	}
	return 0;
}

static void remove_files(struct net_device *netdev)
{
	struct testnic *nic = netdev_priv(netdev);

	debugfs_remove_recursive(nic->directory);
}

static netdev_tx_t transmit(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int change_carrier(struct net_device *netdev, bool has_carrier)
{
	if (has_carrier)
		netif_carrier_on(netdev);
	else
		netif_carrier_off(netdev);
	return 0;
}

static const struct net_device_ops netdev_ops = {
	.ndo_init = add_files,
	.ndo_uninit = remove_files,
	.ndo_start_xmit = transmit,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_change_carrier = change_carrier,
};

static void set_up(struct net_device *netdev)
{
	ether_setup(netdev);
	eth_hw_addr_random(netdev);
	netdev->max_mtu = ETH_MAX_MTU;
	netdev->netdev_ops = &netdev_ops;
	netdev->ethtool_ops = &ethtool_ops;
	netdev->dcbnl_ops = &dcb_ops;
	netdev->needs_free_netdev = true;
}

static struct rtnl_link_ops link_ops = {
	.kind = "testnic",
	.priv_size = sizeof(struct testnic),
	.setup = set_up,
};

static int __init testnic_init(void)
{
	int error;

	root = debugfs_create_dir("testnic", NULL);
	error = rtnl_link_register(&link_ops);
	if (error)
		debugfs_remove(root);
	return error;
}

static void __exit testnic_exit(void)
{
	rtnl_link_unregister(&link_ops);
	debugfs_remove(root);
}

module_init(testnic_init);
module_exit(testnic_exit);
MODULE_DESCRIPTION("An interface with DCB and a pluggable module, for hwcnt's tests");
MODULE_LICENSE("Dual BSD/GPL");
