package net.minecraft.server.level;

import java.util.List;
import net.minecraft.resources.ResourceKey;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.level.entity.EntityTickList;

public abstract class ServerLevel {
  protected EntityTickList entityTickList;

  public abstract long getGameTime();

  public abstract ResourceKey dimension();

  public abstract List<? extends Entity> players();

  /** The entities in the order in which a selector finds them. */
  public abstract Iterable<? extends Entity> getAllEntities();
}
